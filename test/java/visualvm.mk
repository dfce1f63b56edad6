# VisualVM's library reads HPROF files for a test and for the benchmark.
export VISUALVM_HEAP_JAR ?= \
	/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar

.PHONY: check-visualvm

check-visualvm: $(PROGRAM) ## have VisualVM's library read the HPROF files that we write
	$(Q)third_party/install-packages visualvm
	$(call say,TEST,test/java/visualvm.bats) BUILD=$(abspath $(BUILD)) bats test/java/visualvm.bats
