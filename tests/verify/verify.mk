# make verify       the real consumers judge every example and golden, and a few generated programs
# make verify-long  they judge COUNT generated programs for CLOUD (default: each), starting from SEED
# TESTS="-k parity" narrows either. docs/verification.md says what they prove.
WORKERS ?= 2
VERIFY = KC='$(BUILD)/kc' KC_TOOLS='$(KC_TOOLS)' tests/verify/run.sh -n $(WORKERS) $(TESTS)

.PHONY: verify verify-long verify-tools

verify-tools:
	@KC_TOOLS='$(KC_TOOLS)' scripts/install-tools.sh

verify: $(BUILD)/kc $(TEST_TOOLS) verify-tools
	@$(VERIFY)

verify-long: $(BUILD)/kc $(TEST_TOOLS) verify-tools
	@$(VERIFY) --count=$(or $(COUNT),500) --seed=$(or $(SEED),1) $(CLOUD:%=--cloud=%)
