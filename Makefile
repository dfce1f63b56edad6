# `make help` lists the tasks. All output goes to build/.

BUILD ?= build
CFLAGS ?= -O2 -g

# `make WERROR=-Werror` is how CI builds. A user's newer compiler should not stop the build.
WERROR ?=
WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wvla -Wundef \
	-Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wwrite-strings $(WERROR)
TEST_WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers $(WERROR)

include third_party/dependencies.mk

# A recipe that starts with $(call say,VERB) prints one short line. `make V=1` prints the command.
ifeq ($(V),1)
say =
Q :=
else
say = @printf '  %-7s %s\n' $1 $(or $2,$@);
Q := @
endif

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# For an inner make. One whose caller has -j shares the caller's jobs.
ON_ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

GENERATED := $(BUILD)/generated
ALL_CPPFLAGS := -std=c11 -D_XOPEN_SOURCE=700 -D_FILE_OFFSET_BITS=64 -Iinclude -Isrc \
	-isystem $(GENERATED) $(DEPENDENCY_CPPFLAGS) $(CPPFLAGS)
ALL_CFLAGS := -fPIC -fno-semantic-interposition -pthread $(CFLAGS) $(SANITIZE)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -Wl,--as-needed

PROGRAM := $(BUILD)/trace_to_text
# Every module but the command's, with its internal names visible. It is not installed.
MODULES := $(BUILD)/modules.a

PROTO_HEADERS := $(patsubst proto/%.proto,$(GENERATED)/%.pb.h,$(wildcard proto/*.proto))
# src/DIR/NAME.EXT becomes DIR/NAME.EXT.inc: its bytes, as the initializer of an array.
EMBEDDED := $(patsubst src/%,$(GENERATED)/%.inc,$(shell find src -name '*.sql' -o -name '*.js' \
	-o -name '*.css' -o -name '*.html'))
GENERATED_HEADERS := $(PROTO_HEADERS) $(EMBEDDED)

SOURCES := $(sort $(shell find src -name '*.c'))
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter src/cli/%,$(SOURCES)))
MODULE_OBJECTS := $(patsubst %.c,$(BUILD)/%.o,$(filter-out src/cli/%,$(SOURCES))) \
	$(PROTO_HEADERS:.h=.o)

.PHONY: all demo help clean
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory

all: $(PROGRAM) ## build the program and the libraries; installs nothing

include proto/built_in_schema.mk

$(PROGRAM): $(CLI_OBJECTS) $(MODULES)
	$(call say,LINK) $(LINK) -o $@ $^ $(DEPENDENCY_LIBS)

$(MODULES): $(MODULE_OBJECTS)
	$(Q)rm -f $@
	$(call say,AR) $(AR) rcs $@ $^

$(BUILD)/src/%.o: src/%.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(call say,CC,$<) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(WARNINGS) -MD -MP -c -o $@ $<

$(GENERATED)/%.pb.o: $(GENERATED)/%.pb.c
	$(call say,CC,$<) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ $<

$(GENERATED)/%.pb.c $(GENERATED)/%.pb.h: proto/%.proto proto/nanopb.options
	@mkdir -p $(@D)
	$(call say,PROTOC,$<) $(PROTOC) -Iproto --nanopb_opt=-fproto/nanopb.options --nanopb_opt=-q \
		--nanopb_out=$(GENERATED) $<

$(GENERATED)/%.inc: src/%
	@mkdir -p $(@D)
	$(call say,EMBED,$<) od -An -v -tx1 $< | sed 's/[0-9a-f][0-9a-f]/0x&,/g' >$@

include $(wildcard test/*.mk test/*/*.mk packaging/*.mk)

DEMO_TRACE := testdata/demo-continuous.pftrace --symbols testdata/symbols

demo: ## install what is missing, build, and find the leaks in a real trace
	$(Q)third_party/install-packages build
	$(Q)$(MAKE) $(ON_ALL_CORES) $(PROGRAM)
	$(PROGRAM) profile $(DEMO_TRACE) --quiet --output-dir $(BUILD)/demo
	$(PROGRAM) leaks $(DEMO_TRACE)
	$(PROGRAM) report $(DEMO_TRACE) --quiet -o $(BUILD)/demo/report.html
	@echo Open the report in a browser: $(abspath $(BUILD)/demo/report.html)

clean: ## remove all output
	rm -rf $(BUILD)

help: ## list the tasks
	@sed -n 's/^\([a-z0-9-]*\):.*## \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | sort | \
		awk -F'|' '{ printf "  make %-16s %s\n", $$1, $$2 }'

-include $(shell find $(BUILD)/src $(BUILD)/test -name '*.d' 2>/dev/null)
