# Checks that need builds of their own.

.PHONY: check-packaging check-aarch64

check-packaging: ## install from a clone, the tarball and the package, and use each
	third_party/install-packages build test release
	bats test/packaging

AARCH64_BUILD := $(abspath $(BUILD))/aarch64
AARCH64_ROOT := $(AARCH64_BUILD)/debian/root
AARCH64_EMULATOR := qemu-aarch64 -L $(AARCH64_ROOT)
AARCH64_PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(AARCH64_ROOT) \
	PKG_CONFIG_LIBDIR=$(AARCH64_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig pkg-config
AARCH64_CORPUS_GROUPS ?=
# The allocation test's thousands of conversions take minutes in the emulator.
AARCH64_TESTS := $(patsubst %.c,$(AARCH64_BUILD)/%,\
	$(filter-out %/allocation_test.c,$(wildcard test/unit/*_test.c)))

check-aarch64: ## cross-build, then run the unit tests and the corpus in SHARED under QEMU
	$(NEEDS_SHARED)
	third_party/install-packages build test aarch64
	test -d $(AARCH64_ROOT) || test/packaging/make-sysroot arm64 $(AARCH64_BUILD)/debian
	$(MAKE) BUILD=$(AARCH64_BUILD) CC='aarch64-linux-gnu-gcc --sysroot=$(AARCH64_ROOT)' \
		AR=aarch64-linux-gnu-ar OBJCOPY=aarch64-linux-gnu-objcopy EMULATOR='$(AARCH64_EMULATOR)' \
		PKG_CONFIG='$(AARCH64_PKG_CONFIG)' UNIT_TESTS='$(AARCH64_TESTS)' all check-unit
	printf '#!/bin/sh\nexec %s "$$@"\n' '$(AARCH64_EMULATOR) $(AARCH64_BUILD)/trace_to_text' \
		>$(AARCH64_BUILD)/emulated
	chmod +x $(AARCH64_BUILD)/emulated
	python3 $(SHARED)/tools/check_corpus.py $(AARCH64_BUILD)/emulated $(AARCH64_CORPUS_GROUPS)
