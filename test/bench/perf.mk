.PHONY: bench-perf

bench-perf: $(PROGRAM) ## time top and folded stacks against perf, on a million samples
	third_party/install-packages bench
	python3 test/bench/perf.py $(PROGRAM)
