# The messages that `text` and `systrace` know by themselves: a FileDescriptorSet, as the
# initializer of an array. Later files win, so trace.proto with its rough types comes first.

SCHEMA_PROTOS := $(addprefix proto/,trace.proto ftrace.proto track_event.proto packet_types.proto)
GENERATED_HEADERS += $(GENERATED)/built_in_schema.inc

$(GENERATED)/built_in_schema.inc: $(SCHEMA_PROTOS) proto/built_in_schema.mk
	@mkdir -p $(@D)
	$(call say,PROTOC,$@) $(PROTOC) -Iproto -o $(@:.inc=.bin) $(SCHEMA_PROTOS)
	$(Q)od -An -v -tx1 $(@:.inc=.bin) | sed 's/[0-9a-f][0-9a-f]/0x&,/g' >$@

$(GENERATED)/packet_types.pb.h $(GENERATED)/packet_types.pb.o: $(SCHEMA_PROTOS) | \
	$(patsubst proto/%.proto,$(GENERATED)/%.pb.h,$(filter-out %/packet_types.proto,$(SCHEMA_PROTOS)))
