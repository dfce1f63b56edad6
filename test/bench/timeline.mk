# A real trace with ftrace events.
FTRACE ?= $(SHARED)/corpus/android/perf-with-scheduler.pftrace

.PHONY: bench-timeline bench-timeline-large

bench-timeline: $(PROGRAM) ## time text, systrace, ctrace and json; TRACECONV=PATH compares with it
	third_party/install-packages bench
	python3 test/bench/timeline.py $(PROGRAM) $(FTRACE) $(if $(TRACECONV),--traceconv $(TRACECONV))

bench-timeline-large: $(PROGRAM) ## the same modes on 10 GiB through a pipe; needs 10 GiB in TMPDIR
	third_party/install-packages bench
	python3 test/bench/timeline.py $(PROGRAM) $(FTRACE) --piped-mib 10240
