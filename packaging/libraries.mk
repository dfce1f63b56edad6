# The libraries that are installed. Both are made from one object that holds what the public
# functions reach, with the static dependencies, and in which only t2p_ names are global.

OBJCOPY ?= objcopy

VERSION := $(shell sed -n 's/^.define T2P_VERSION "\(.*\)"/\1/p' include/trace_to_text.h)
# The header only ever grows, so this number stays.
SONAME := libtrace_to_text.so.1

LIBRARY_OBJECT := $(BUILD)/libtrace_to_text.o
STATIC_LIBRARY := $(BUILD)/libtrace_to_text.a
SHARED_LIBRARY := $(BUILD)/libtrace_to_text.so.$(VERSION)
VERSION_SCRIPT := packaging/libtrace_to_text.map

all: $(STATIC_LIBRARY) $(SHARED_LIBRARY)

$(LIBRARY_OBJECT): $(filter $(BUILD)/src/lib/%,$(MODULE_OBJECTS)) $(MODULES)
	$(call say,LINK) $(CC) -r -nostdlib $(filter -L% --sysroot=%,$(LDFLAGS)) -o $@ $^ $(STATIC_LIBS)
	$(Q)$(OBJCOPY) --wildcard --keep-global-symbol='t2p_*' $@

$(STATIC_LIBRARY): $(LIBRARY_OBJECT)
	$(Q)rm -f $@
	$(call say,AR) $(AR) rcs $@ $<

$(SHARED_LIBRARY): $(LIBRARY_OBJECT) $(VERSION_SCRIPT)
	$(call say,LINK) $(LINK) -shared -Wl,-soname,$(SONAME) \
		-Wl,--version-script,$(VERSION_SCRIPT) -o $@ $< $(SHARED_LIBS)
