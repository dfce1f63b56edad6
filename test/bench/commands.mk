.PHONY: bench-commands

bench-commands: $(PROGRAM) ## time top, leaks, diff, report and others against profile; needs ../shared
	$(NEEDS_SHARED)
	third_party/install-packages bench
	test/bench/commands.sh $(PROGRAM) $(SHARED)
