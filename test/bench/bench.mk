# Perfetto's traceconv, if there is one to compare with.
TRACECONV ?=

.PHONY: bench bench-convert

# One at a time, and on past a missed target.
bench: $(PROGRAM) ## run all the benchmarks but the one of 10 GiB; needs ../shared
	$(MAKE) -j1 --keep-going bench-convert bench-commands bench-symbols bench-perf bench-java \
		bench-timeline

bench-convert: $(PROGRAM) ## time profile against traceconv; TRACECONV=PATH runs one; needs ../shared
	$(NEEDS_SHARED)
	third_party/install-packages bench
	python3 $(SHARED)/tools/bench.py $(PROGRAM) $(if $(TRACECONV),--peer $(TRACECONV),--verify)
