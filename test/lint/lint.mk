# The lint of all but the report's page, which test/report/ has.

C_FILES = $(shell find include src test -name '*.[ch]')
FORMATTED_FILES = $(C_FILES) $(shell find src test -name '*.js' -o -name '*.cc')
SHELL_FILES = $(shell grep -rlE '^\#!.*(sh|bats)$$' .ci test third_party packaging) \
	$(shell find test packaging -name '*.bash')
TIDY_FILES = $(filter %.c,$(C_FILES))

.PHONY: lint lint-changed lint-tidy lint-format lint-shell lint-manual lint-includes format

lint: lint-tidy lint-format lint-shell lint-manual lint-includes ## run every linter on every file

# clang-tidy takes longer than all the tests together.
lint-changed: | $(GENERATED_HEADERS) ## the same, with clang-tidy on what changed since BASE=COMMIT
	+$(Q)files=$$(test/lint/affected-files '$(or $(BASE),HEAD)' $(TIDY_FILES) -- \
		$(ALL_CPPFLAGS) -Itest) && $(MAKE) lint TIDY_FILES="$$(echo $$files)"

lint-tidy: $(TIDY_FILES:%=$(BUILD)/tidy/%.ok)

$(BUILD)/tidy/%.ok: % .clang-tidy test/.clang-tidy | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(Q)$(CC) $(ALL_CPPFLAGS) -Itest -M -MP -MT $@ -MF $@.d $<
	$(call say,TIDY,$<) clang-tidy --quiet $< -- $(ALL_CPPFLAGS) -Itest 2>$@.log || \
		{ cat $@.log; exit 1; }
	@touch $@

lint-format:
	$(call say,FORMAT,check) clang-format --dry-run --Werror $(FORMATTED_FILES)

lint-shell:
	$(call say,SHELL,check) shellcheck -x $(sort $(SHELL_FILES))

lint-manual:
	$(call say,MANDOC,man) mandoc -Tlint -Wwarning man/*.[1-9]

lint-includes:
	$(call say,INCLUDE,src) python3 test/lint/check_includes.py src

format: ## reformat the sources
	$(call say,FORMAT,all) clang-format -i $(FORMATTED_FILES)

-include $(shell find $(BUILD)/tidy -name '*.d' 2>/dev/null)
