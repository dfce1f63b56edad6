# Each test/fuzz/NAME_fuzzer.c is a libFuzzer target, run under ASan and UBSan. It starts from
# test/fuzz/seeds/NAME. What it learns stays in build/fuzz/corpus/NAME for the next run, and an
# input that fails is written to build/fuzz/NAME-crash-*.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
FUZZ_FLAGS ?=

FUZZ_NAMES := $(patsubst test/fuzz/%_fuzzer.c,%,$(wildcard test/fuzz/*_fuzzer.c))
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SANITIZE := -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all

# Both of these read traces, so they share their seeds, and also start from the recordings.
TRACE_SEEDS := test/fuzz/seeds/reader test/fuzz/seeds/trace
RECORDINGS := $(shell find testdata -maxdepth 1 -name '*.pftrace' -size -20k)
fuzz_seeds = $(if $(filter test/fuzz/seeds/$1,$(TRACE_SEEDS)),$(wildcard $(TRACE_SEEDS:=/*)) \
	$(RECORDINGS),$(wildcard test/fuzz/seeds/$1/*))

.PHONY: fuzz fuzzers check-fuzz-seeds $(FUZZ_NAMES:%=fuzz-%) $(FUZZ_NAMES:%=seeds-%)

fuzz: $(FUZZ_NAMES:%=fuzz-%) ## run each fuzzer for FUZZ_SECONDS; fuzz-NAME runs one

fuzzers:
	$(MAKE) BUILD=$(FUZZ_BUILD) CC=$(FUZZ_CC) CFLAGS='-O1 -g' SANITIZE='$(FUZZ_SANITIZE)' \
		$(FUZZ_NAMES:%=$(FUZZ_BUILD)/%_fuzzer)

$(FUZZ_NAMES:%=fuzz-%): fuzz-%: fuzzers
	@mkdir -p $(FUZZ_BUILD)/corpus/$*
	@cp $(call fuzz_seeds,$*) $(FUZZ_BUILD)/corpus/$*
	$(FUZZ_BUILD)/$*_fuzzer -max_total_time=$(FUZZ_SECONDS) -timeout=60 -print_final_stats=1 \
		-artifact_prefix=$(FUZZ_BUILD)/$*- $(FUZZ_FLAGS) $(FUZZ_BUILD)/corpus/$*

# Shows that each fuzzer builds and takes its seeds, in any build that clang makes.
check-fuzz-seeds: $(FUZZ_NAMES:%=seeds-%)

$(FUZZ_NAMES:%=seeds-%): seeds-%: $(BUILD)/%_fuzzer
	$(call say,TEST,$<) $< $(or $(call fuzz_seeds,$*),$(error $< has no seeds)) 2>$<.log || \
		{ cat $<.log; exit 1; }

$(BUILD)/%_fuzzer: $(BUILD)/test/fuzz/%_fuzzer.o $(BUILD)/test/support/reading.o $(MODULES)
	$(call say,LINK) $(LINK) -fsanitize=fuzzer -o $@ $(filter %.o,$^) $(MODULES) $(DEPENDENCY_LIBS)

$(BUILD)/hprof_fuzzer: $(BUILD)/test/support/java_fixture.o
