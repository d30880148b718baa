# make verify       the real consumers judge every example and golden, and a few generated programs
# make verify-long  the slowest judges see them all too, and COUNT (500) programs are generated, from SEED (1)
#
# These narrow either, and combine:
#   PROGRAM="aws-iam eks-*"   goldens by name; also seed-gcp-7, or path/to/any.kc
#   CLOUD=azure               that cloud's programs
#   TESTS="-k 'validate or types'"   judges by name: layout, validate, lint, first_plan, types, parity...
#   WORKERS=0                 one process
# With PROGRAM or CLOUD, the tests that plant faults are left out. KC_KEEP=1 keeps the tools' folders.
# Without make: KC=build/kc tests/verify/run.sh --program=aws-iam --cloud=aws -k validate
# docs/verification.md says what the judges prove.
# More than the cores, because an apply mostly waits.
WORKERS ?= 3
VERIFY = KC='$(BUILD)/kc' KC_TOOLS='$(KC_TOOLS)' tests/verify/run.sh -n $(WORKERS) \
    $(PROGRAM:%='--program=%') $(CLOUD:%=--cloud=%) $(SEED:%=--seed=%) $(TESTS)

.PHONY: verify verify-long verify-tools

verify-tools:
	@KC_TOOLS='$(KC_TOOLS)' scripts/install-tools.sh

verify: $(BUILD)/kc $(TEST_TOOLS) verify-tools
	@$(VERIFY) $(COUNT:%=--count=%)

verify-long: $(BUILD)/kc $(TEST_TOOLS) verify-tools
	@$(VERIFY) --long --count=$(or $(COUNT),500)
