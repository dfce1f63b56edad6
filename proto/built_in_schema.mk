# The messages that `text` and `systrace` know by themselves: packet_types.proto and all that it
# imports, as a FileDescriptorSet in the initializer of an array.

SCHEMA_PROTOS := $(addprefix proto/,packet_types.proto ftrace.proto trace.proto track_event.proto)
GENERATED_HEADERS += $(GENERATED)/built_in_schema.inc

$(GENERATED)/built_in_schema.inc: $(SCHEMA_PROTOS)
	@mkdir -p $(@D)
	$(call say,PROTOC,$@) $(PROTOC) -Iproto --include_imports -o $(@:.inc=.bin) $<
	$(Q)od -An -v -tx1 $(@:.inc=.bin) | sed 's/[0-9a-f][0-9a-f]/0x&,/g' >$@

$(GENERATED)/packet_types.pb.h $(GENERATED)/packet_types.pb.o: $(SCHEMA_PROTOS) | \
	$(patsubst proto/%.proto,$(GENERATED)/%.pb.h,$(filter-out %/packet_types.proto,$(SCHEMA_PROTOS)))
