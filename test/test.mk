# The tests. Each test/unit/NAME_test.c is a cmocka program; test/cli/ holds bats files.

SHARED ?= ../shared

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard test/unit/*_test.c))
TEST_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard test/support/*.c))
BATS_FILES ?= $(wildcard test/cli/*.bats)

ASAN := BUILD=$(BUILD)/asan CFLAGS='-Og -g1' \
	SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer'

UNIT_RUNS := $(UNIT_TESTS:%=%.run)
BATS_RUNS := $(BATS_FILES:%=%.run)

.PHONY: test check check-unit check-cli check-asan check-clang check-corpus check-answers \
	check-leaks $(UNIT_RUNS) $(BATS_RUNS)

test: ## install what is missing, then run the tests, plain and under ASan and UBSan
	$(Q)third_party/install-packages build test
	$(Q)$(MAKE) $(ON_ALL_CORES) --output-sync=target check check-asan

check: check-unit check-cli ## run the tests on the plain build; installs nothing

check-unit: $(UNIT_RUNS)
check-cli: $(BATS_RUNS)

# Each file is a job of its own, so that `make -j` runs them side by side.
$(UNIT_RUNS): %.run: %
	$(call say,TEST,$<) $(EMULATOR) $<

$(BATS_RUNS): %.run: $(PROGRAM)
	$(call say,TEST,$*) BUILD=$(abspath $(BUILD)) SANITIZE='$(SANITIZE)' bats $*

check-asan:
	$(Q)$(MAKE) $(ASAN) check

NEEDS_SHARED = @[ -d $(SHARED)/tools ] || \
	{ echo "make $@ needs the corpus and its tools in $(SHARED); SHARED=DIR names another place"; exit 1; }
export PYTHONDONTWRITEBYTECODE := 1

check-corpus: $(PROGRAM) ## convert the traces of ../shared and compare with their right results
	$(NEEDS_SHARED)
	python3 $(SHARED)/tools/check_corpus.py $(PROGRAM)

check-answers: $(PROGRAM) ## run the commands of ../shared, and compare what they print
	$(NEEDS_SHARED)
	python3 $(SHARED)/tools/check_answers.py $(PROGRAM)

check-leaks: $(PROGRAM) ## score the leak gate on the simulated heaps of ../shared
	$(NEEDS_SHARED)
	python3 $(SHARED)/tools/check_leaks.py $(PROGRAM)

# One more build covers the other compiler, the other gzip encoder and ThreadSanitizer.
check-clang: export TSAN_OPTIONS := halt_on_error=1 exitcode=99
check-clang: ## build with clang, zlib and TSan; run the corpus, the threads and the fuzzers' seeds
	$(Q)$(MAKE) BUILD=$(BUILD)/clang CC=clang CFLAGS=-O0 ISAL=no SANITIZE=-fsanitize=thread \
		UNIT_TESTS='$(addprefix $(BUILD)/clang/test/unit/,pprof_test threads_test)' \
		check-corpus check-unit check-fuzz-seeds

$(BUILD)/test/%.o: test/%.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CPPFLAGS) -Itest $(ALL_CFLAGS) $(TEST_WARNINGS) \
		-MD -MP -c -o $@ $<

$(BUILD)/test/unit/%_test: $(BUILD)/test/unit/%_test.o $(TEST_SUPPORT) $(MODULES)
	$(call say,LINK) $(LINK) -o $@ $^ -lcmocka $(DEPENDENCY_LIBS)
