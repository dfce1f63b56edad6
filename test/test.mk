# Tests and lint. Each test/unit/NAME_test.c is a cmocka program; test/cli/ holds bats files.

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
SHARED ?= ../shared

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/unit/*_test.c))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard test/support/*.c))
BATS_FILES ?= $(wildcard test/cli/*.bats)

ASAN := BUILD=$(BUILD)/asan CFLAGS='-O1 -g' \
	SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

.PHONY: test check check-unit check-cli check-asan check-corpus check-clang-zlib bench lint format

test: ## install what is missing, then run the tests, plain and under ASan and UBSan
	third_party/install-packages build test
	$(MAKE) -j$(JOBS) check
	$(MAKE) -j$(JOBS) check-asan

check: check-unit check-cli ## run the tests on the plain build; installs nothing

check-unit: $(UNIT_TESTS)
	@set -e; for test in $^; do echo $$test; $(EMULATOR) $$test; done

check-cli: $(PROGRAM)
	BUILD=$(abspath $(BUILD)) SANITIZE='$(SANITIZE)' bats $(BATS_FILES)

check-asan:
	$(MAKE) $(ASAN) check

NEEDS_SHARED = @[ -d $(SHARED)/tools ] || \
	{ echo "make $@ needs the corpus and its tools in $(SHARED); SHARED=DIR names another place"; exit 1; }
export PYTHONDONTWRITEBYTECODE := 1

check-corpus: $(PROGRAM) ## convert the traces of ../shared and compare with their right results
	$(NEEDS_SHARED)
	python3 $(SHARED)/tools/check_corpus.py $(PROGRAM)

# One more build covers both the other compiler and the other gzip encoder.
check-clang-zlib:
	$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS=-O1 ISAL=no check-corpus check-unit \
		UNIT_TESTS=$(BUILD)/clang/test/unit/pprof_test

bench: $(PROGRAM) ## measure speed and memory against traceconv; needs ../shared
	$(NEEDS_SHARED)
	third_party/install-packages bench
	python3 $(SHARED)/tools/bench.py $(PROGRAM) --verify

$(BUILD)/test/%.o: test/%.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CPPFLAGS) -Itest $(ALL_CFLAGS) $(TEST_WARNINGS) \
		-MD -MP -c -o $@ $<

$(BUILD)/test/unit/%_test: $(BUILD)/test/unit/%_test.o $(TEST_SUPPORT) $(MODULES)
	$(call say,LINK) $(LINK) -o $@ $^ -lcmocka $(DEPENDENCY_LIBS)

C_FILES = $(shell find include src test -name '*.[ch]')
FORMATTED_FILES = $(C_FILES) $(shell find src test -name '*.js' -o -name '*.cc')
SHELL_FILES = $(shell grep -rlE '^\#!.*(sh|bats)$$' .ci test third_party $(wildcard packaging)) \
	$(shell find test $(wildcard packaging) -name '*.bash')
TIDY_STAMPS = $(patsubst %,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

lint: $(TIDY_STAMPS) ## run clang-format, clang-tidy, shellcheck and mandoc
	clang-format --dry-run --Werror $(FORMATTED_FILES)
	shellcheck -x $(sort $(SHELL_FILES))
	mandoc -Tlint -Wwarning man/*.[1-9]

$(BUILD)/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_FILES)) | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	@echo clang-tidy $<
	@clang-tidy --quiet $< -- $(ALL_CPPFLAGS) -Itest 2>$@.log || { cat $@.log; exit 1; }
	@touch $@

format: ## reformat the sources
	clang-format -i $(FORMATTED_FILES)
