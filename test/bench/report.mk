.PHONY: bench-report

bench-report: $(PROGRAM) ## time report against profile; needs ../shared
	$(NEEDS_SHARED)
	third_party/install-packages bench
	test/bench/report.sh $(PROGRAM) $(SHARED)/tools/make_workload.py
