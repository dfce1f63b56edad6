.PHONY: bench-symbols

bench-symbols: $(PROGRAM) ## time symbolization against llvm-symbolizer, and the search for files
	third_party/install-packages bench
	python3 test/bench/symbols.py $(PROGRAM)
