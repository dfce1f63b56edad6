#include "timeline/trace_schema.h"

#define ZLIB_CONST
#include <zlib.h>

#include "packet_types.pb.h"
#include "timeline/descriptor.h"

/* A set of extensions is known by its digest. An event is known by its number, since a later
 * recording may give that to another event, and a third to the first again. */
struct seen_descriptor {
    struct digest key;
    struct digest contents;
};

bool trace_schema_init(struct trace_schema *schema, struct error *error)
{
    *schema = (struct trace_schema){.seen = TABLE_OF(struct seen_descriptor)};
    struct schema *types = &schema->schema;
    schema_init(types);
    return descriptor_add_built_in(types, error) &&
           schema_add_type(types, span_of_text("TracePacket"), &schema->packet_type, error) &&
           schema_add_type(types, span_of_text("FtraceEvent"), &schema->ftrace_event_type, error) &&
           schema_add_type(types, span_of_text("TrackEvent"), &schema->track_event_type, error);
}

void trace_schema_free(struct trace_schema *schema)
{
    schema_free(&schema->schema);
    table_free(&schema->seen);
}

bool trace_schema_add_user_set(struct trace_schema *schema, struct span set, struct error *error)
{
    struct schema *types = &schema->schema;
    size_t known_types = types->small_numbers.count;
    size_t first = types->fields.count;
    if (!descriptor_add_set(types, set, ORIGIN_USER, error))
        return false;
    for (size_t i = first; i < types->fields.count; i++) {
        if (types->fields.items[i].owner < known_types)
            return true;
    }
    return fail(error, T2P_ERROR_BAD_INPUT,
                "it neither defines nor extends a message of the package perfetto.protos");
}

static struct seen_descriptor identify(struct embedded_descriptor descriptor)
{
    struct digest digest = digest_of(descriptor.bytes.data, descriptor.bytes.size);
    if (descriptor.kind == EMBEDDED_EXTENSIONS)
        return (struct seen_descriptor){digest, digest};
    timeline_GenericEventDescriptor event = {0};
    wire_decode(descriptor.bytes, timeline_GenericEventDescriptor_fields, &event);
    return (struct seen_descriptor){{(uint32_t)event.field_id, 0}, digest};
}

bool trace_schema_lacks(const struct trace_schema *schema, struct embedded_descriptor descriptor)
{
    struct seen_descriptor wanted = identify(descriptor);
    const struct seen_descriptor *seen = table_find(&schema->seen, &wanted.key);
    return !seen || memcmp(seen, &wanted, sizeof wanted) != 0;
}

static bool add_gzipped_set(struct schema *schema, struct span packed, struct error *error)
{
    enum {
        GZIP_OR_ZLIB = MAX_WBITS + 32
    };
    /* Pages that the set does not reach are never touched. */
    uint8_t *set = malloc(DESCRIPTOR_MAX_BYTES);
    z_stream stream = {.next_in = packed.data,
                       .avail_in = (uInt)packed.size,
                       .next_out = set,
                       .avail_out = DESCRIPTOR_MAX_BYTES};
    bool ok = set && inflateInit2(&stream, GZIP_OR_ZLIB) == Z_OK;
    if (ok) {
        ok = inflate(&stream, Z_FINISH) == Z_STREAM_END
                 ? descriptor_add_set(schema, (struct span){set, stream.total_out}, ORIGIN_TRACE,
                                      error)
                 : fail(error, T2P_ERROR_BAD_INPUT, "it is damaged, or unpacks to over %d MiB",
                        DESCRIPTOR_MAX_BYTES >> 20);
        inflateEnd(&stream);
    }
    free(set);
    return ok;
}

static bool add_embedded(struct trace_schema *schema, struct embedded_descriptor descriptor,
                         struct error *error)
{
    if (descriptor.kind == EMBEDDED_EVENT) {
        timeline_GenericEventDescriptor event = {0};
        wire_decode(descriptor.bytes, timeline_GenericEventDescriptor_fields, &event);
        return descriptor_add_event(&schema->schema, schema->ftrace_event_type,
                                    (uint32_t)event.field_id, event.event_descriptor, error);
    }
    bool ok = true;
    struct cursor cursor = cursor_over(descriptor.bytes);
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(timeline_ExtensionDescriptor_extension_set_tag))
            ok = descriptor_add_set(&schema->schema, field.bytes, ORIGIN_TRACE, error);
        else if (field.tag == BYTES_TAG(timeline_ExtensionDescriptor_extension_set_gzip_tag))
            ok = add_gzipped_set(&schema->schema, field.bytes, error);
    }
    return ok;
}

bool trace_schema_add(struct trace_schema *schema, struct embedded_descriptor descriptor,
                      struct warnings *warnings)
{
    if (!trace_schema_lacks(schema, descriptor))
        return true;
    struct seen_descriptor identity = identify(descriptor);
    struct seen_descriptor *seen = table_intern(&schema->seen, &identity.key, NULL);
    if (!seen)
        return false;
    *seen = identity;

    struct error error = {0};
    if (add_embedded(schema, descriptor, &error))
        return true;
    if (error.status == T2P_OK)
        return false;
    bool is_first = !schema->has_warned;
    schema->has_warned = true;
    return !is_first || warnings_add(warnings,
                                     "a descriptor in the trace cannot be used in full, so some "
                                     "fields have no names: %s",
                                     error.message);
}
