# make            builds build/kc
# make test       runs the tests, under AddressSanitizer and UBSan
BUILD ?= build
BISON ?= bison
FLEX ?= flex
CFLAGS ?= -O2 -g

KC_CPPFLAGS = -D_XOPEN_SOURCE=700 -Isrc -I. -I$(BUILD)/generated
KC_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(SANITIZE)
LDLIBS = -lyaml

SOURCES := $(sort $(shell find src backends -name '*.c'))
DATA := $(sort $(shell find data -type f ! -name '*.md' ! -path 'data/values/*'))
GENERATED = $(BUILD)/generated/data.c $(if $(wildcard grammar/kc.y),$(BUILD)/generated/parser.c $(BUILD)/generated/scanner.c)
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(GENERATED:.c=.o)
LIBRARY_OBJECTS = $(filter-out $(BUILD)/src/cli/main.o,$(OBJECTS))
UNIT_TESTS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

COMPILE = $(CC) $(KC_CPPFLAGS) $(CPPFLAGS) $(KC_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
LINK = $(CC) $(SANITIZE) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

.PHONY: all library clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/kc
library: $(BUILD)/libkc.a

$(BUILD)/kc: $(BUILD)/src/cli/main.o $(BUILD)/libkc.a
	$(LINK)

$(BUILD)/libkc.a: $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(BUILD)/libkc.a
	$(LINK) -lcmocka

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/generated/%.o: $(BUILD)/generated/%.c
	$(COMPILE)

$(BUILD)/generated/data.c: scripts/embed-data.sh $(DATA)
	@mkdir -p $(@D)
	scripts/embed-data.sh $(DATA) >$@

$(BUILD)/generated/parser.c: grammar/kc.y
	@mkdir -p $(@D)
	$(BISON) -Wall -Werror --defines=$(@D)/parser.h -o $@ $<

$(BUILD)/generated/scanner.c: grammar/kc.l $(BUILD)/generated/parser.c
	$(FLEX) --header-file=$(@D)/scanner.h -o $@ $<

$(filter $(BUILD)/src/syntax/%,$(OBJECTS)): | $(GENERATED)

clean:
	rm -rf $(BUILD)

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d)

.PHONY: provider-table
provider-table:
	scripts/provider_table.py
