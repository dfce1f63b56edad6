.PHONY: bench-java

bench-java: $(PROGRAM) ## time retained sizes and HPROF files, against VisualVM's library
	$(NEEDS_SHARED)
	third_party/install-packages bench visualvm
	python3 test/bench/java.py $(PROGRAM) $(SHARED)/tools/make_workload.py
