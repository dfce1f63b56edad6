#include "timeline/event_arguments.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "packet_types.pb.h"
#include "timeline/json_check.h"

#define EVENT(name) timeline_TrackEvent_##name##_tag
#define ANNOTATION(name) timeline_DebugAnnotation_##name##_tag
#define NESTED(name) timeline_NestedValue_##name##_tag
#define INTERNED(name) timeline_InternedData_##name##_tag

enum {
    MAX_DEPTH = 64, /* deeper values are null */
    FIRST_EXTENSION = 1000,
    MAX_DISTINCT_FIELDS = 128 /* of one message; any others are left out */
};

struct argument_writer {
    struct recording *recording;
    const struct schema *schema;
    const struct sequence *sequence;
    struct json json;
    bool failed;
};

static bool is_too_deep(struct argument_writer *writer, const char *key)
{
    if (writer->json.depth < MAX_DEPTH)
        return false;
    json_null(&writer->json, key);
    return true;
}

static bool has_room(const struct argument_writer *writer)
{
    return writer->json.out->size <= MAX_EVENT_TEXT_BYTES;
}

const char *event_arguments_key(struct recording *recording, struct span name)
{
    struct buffer *key = &recording->track.key;
    key->size = 0;
    text_append_repaired(key, name);
    return buffer_text(key);
}

/* JSON has no numbers for these. */
static void write_real(struct json *json, const char *key, double value)
{
    if (isfinite(value))
        json_real(json, key, value);
    else
        json_text(json, key, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
}

static void write_path(struct json *json, const char *key, struct buffer *scratch, struct span path)
{
    scratch->size = 0;
    buffer_append(scratch, path.data, path.size);
    for (size_t i = 0; i < scratch->size; i++)
        scratch->data[i] = scratch->data[i] == '\\' ? '/' : scratch->data[i];
    json_span(json, key, buffer_span(scratch));
}

/* `keys` name the file, the function and the line. */
static void write_location(struct argument_writer *writer, uint64_t iid, const char *const keys[3])
{
    timeline_SourceLocation location = {0};
    struct span entry = sequence_entry(writer->sequence, INTERNED(source_locations), iid);
    if (!entry.data || !wire_decode(entry, timeline_SourceLocation_fields, &location))
        return;
    write_path(&writer->json, keys[0], &writer->recording->track.key, location.file_name);
    json_span(&writer->json, keys[1], location.function_name);
    json_integer(&writer->json, keys[2], location.line_number);
}

static const char *const location_keys[] = {"file_name", "function_name", "line_number"};

static void write_number(struct argument_writer *writer, const char *key,
                         const struct schema_field *field, uint64_t bits)
{
    const struct schema_field *value =
        schema_field(writer->schema, field->value_type, (uint32_t)bits);
    if (value)
        json_text(&writer->json, key, value->name);
    else if (field->type == FIELD_BOOL)
        json_bool(&writer->json, key, bits != 0);
    else if (field->type == FIELD_DOUBLE || field->type == FIELD_FLOAT)
        write_real(&writer->json, key, field_real(field->type, bits));
    else if (field_widen(field->type, &bits))
        json_integer(&writer->json, key, (int64_t)bits);
    else
        json_unsigned(&writer->json, key, bits);
}

static void write_hex(struct argument_writer *writer, const char *key, struct span bytes)
{
    struct buffer hex = {0};
    text_append_hex(&hex, bytes);
    json_span(&writer->json, key, buffer_span(&hex));
    writer->failed |= hex.failed;
    buffer_free(&hex);
}

/* The fields of TrackEvent that are arguments, and have no form of their own. */
static bool is_typed_argument(uint32_t number)
{
    enum {
        FIRST = 24,
        LAST = 50
    };
    static const uint64_t others =
        1ULL << EVENT(counter_value) | 1ULL << EVENT(extra_counter_track_uuids) |
        1ULL << EVENT(flow_ids_old) | 1ULL << EVENT(terminating_flow_ids_old) |
        1ULL << EVENT(double_counter_value) | 1ULL << EVENT(extra_double_counter_track_uuids) |
        1ULL << EVENT(extra_double_counter_values) | 1ULL << EVENT(flow_ids) |
        1ULL << EVENT(terminating_flow_ids);
    return number >= FIRST_EXTENSION ||
           (number >= FIRST && number <= LAST && !(others >> number & 1));
}

/* NOLINTBEGIN(misc-no-recursion): at most MAX_DEPTH deep */

static void write_fields(struct argument_writer *writer, uint32_t type, struct span bytes,
                         bool is_event);

static void write_message(struct argument_writer *writer, const char *key, uint32_t type,
                          struct span bytes)
{
    if (is_too_deep(writer, key))
        return;
    json_begin_object(&writer->json, key);
    write_fields(writer, type, bytes, false);
    json_end_object(&writer->json);
}

static void write_value(struct argument_writer *writer, const char *key,
                        const struct schema_field *field, const struct wire_field *wire)
{
    if (field_is_packed(field, wire->tag)) {
        struct cursor run = cursor_over(wire->bytes);
        for (uint64_t bits; has_room(writer) && field_next_packed(&run, field->wire_type, &bits);)
            write_number(writer, key, field, bits);
    } else if (field->wire_type != (wire->tag & 7)) {
        json_null(&writer->json, key);
    } else if (field->type == FIELD_MESSAGE) {
        write_message(writer, key, field->value_type, wire->bytes);
    } else if (field->type == FIELD_STRING) {
        json_span(&writer->json, key, wire->bytes);
    } else if (field->type == FIELD_BYTES) {
        write_hex(writer, key, wire->bytes);
    } else if (key && strcmp(key, "source_location_iid") == 0 &&
               sequence_entry(writer->sequence, INTERNED(source_locations), wire->number).data) {
        json_begin_object(&writer->json, "source_location");
        write_location(writer, wire->number, location_keys);
        json_end_object(&writer->json);
    } else if (field->number == timeline_ChromeHistogramSample_name_iid_tag &&
               field->owner ==
                   schema_find_type(writer->schema, span_of_text("ChromeHistogramSample"))) {
        json_span(&writer->json, "name",
                  sequence_text(writer->sequence, INTERNED(histogram_names), wire->number));
    } else {
        write_number(writer, key, field, field_bits(wire));
    }
}

/* `rest` starts at the field's first value. Of a singular field, the last value counts. */
static void write_field(struct argument_writer *writer, const struct schema_field *field,
                        struct cursor rest)
{
    if (field->is_repeated)
        json_begin_array(&writer->json, field->name);
    struct wire_field last = {0};
    for (struct wire_field wire; has_room(writer) && cursor_field(&rest, &wire);) {
        if (wire.tag >> 3 != field->number)
            continue;
        last = wire;
        if (field->is_repeated)
            write_value(writer, NULL, field, &wire);
    }
    if (field->is_repeated)
        json_end_array(&writer->json);
    else if (last.tag != 0)
        write_value(writer, field->name, field, &last);
}

static void write_fields(struct argument_writer *writer, uint32_t type, struct span bytes,
                         bool is_event)
{
    uint32_t written[MAX_DISTINCT_FIELDS];
    size_t count = 0;
    struct cursor cursor = cursor_over(bytes);
    struct wire_field wire;
    for (struct cursor rest = cursor; cursor_field(&cursor, &wire); rest = cursor) {
        uint32_t number = wire.tag >> 3;
        if (is_event && !is_typed_argument(number))
            continue;
        size_t at = 0;
        while (at < count && written[at] != number)
            at++;
        if (at < count || count == MAX_DISTINCT_FIELDS)
            continue;
        written[count++] = number;
        const struct schema_field *field = schema_field(writer->schema, type, number);
        if (field)
            write_field(writer, field, rest);
        else
            writer->failed |= !omit_unknown(&writer->recording->omissions, UNKNOWN_ARGUMENT,
                                            is_event ? number : 0);
    }
}

static void write_nested(struct argument_writer *writer, const char *key, struct span bytes)
{
    struct json *json = &writer->json;
    timeline_NestedValue value = {0};
    if (is_too_deep(writer, key))
        return;
    wire_decode(bytes, timeline_NestedValue_fields, &value);
    struct cursor keys = cursor_over(bytes), values = keys;
    struct span name, part;
    if (value.nested_type == timeline_NestedType_DICT) {
        json_begin_object(json, key);
        while (cursor_find(&keys, NESTED(dict_keys), &name) &&
               cursor_find(&values, NESTED(dict_values), &part))
            write_nested(writer, event_arguments_key(writer->recording, name), part);
        json_end_object(json);
    } else if (value.nested_type == timeline_NestedType_ARRAY) {
        json_begin_array(json, key);
        while (cursor_find(&values, NESTED(array_values), &part))
            write_nested(writer, NULL, part);
        json_end_array(json);
    } else if (value.has_bool_value) {
        json_bool(json, key, value.bool_value);
    } else if (value.has_int_value) {
        json_integer(json, key, value.int_value);
    } else if (value.has_double_value) {
        write_real(json, key, value.double_value);
    } else if (value.string_value.data) {
        json_span(json, key, value.string_value);
    } else {
        json_null(json, key);
    }
}

static void write_named_annotation(struct argument_writer *writer, struct span bytes);

static void write_annotation(struct argument_writer *writer, const char *key, struct span bytes)
{
    struct json *json = &writer->json;
    struct wire_field value = {0};
    struct span type_name = {0}, part;
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(ANNOTATION(proto_type_name)))
            type_name = field.bytes;
        else if (field.tag == NUMBER_TAG(ANNOTATION(proto_type_name_iid)))
            type_name = sequence_text(writer->sequence, INTERNED(debug_annotation_value_type_names),
                                      field.number);
        else if (field.tag >> 3 != ANNOTATION(name) && field.tag >> 3 != ANNOTATION(name_iid))
            value = field;
    }
    if (is_too_deep(writer, key))
        return;
    cursor = cursor_over(bytes);
    char pointer[24];
    switch (value.tag) {
    case NUMBER_TAG(ANNOTATION(bool_value)):
        json_bool(json, key, value.number != 0);
        break;
    case NUMBER_TAG(ANNOTATION(uint_value)):
        json_unsigned(json, key, value.number);
        break;
    case NUMBER_TAG(ANNOTATION(int_value)):
        json_integer(json, key, (int64_t)value.number);
        break;
    case FIXED64_TAG(ANNOTATION(double_value)):
        write_real(json, key, field_real(FIELD_DOUBLE, field_bits(&value)));
        break;
    case BYTES_TAG(ANNOTATION(string_value)):
        json_span(json, key, value.bytes);
        break;
    case NUMBER_TAG(ANNOTATION(string_value_iid)):
        json_span(json, key,
                  sequence_text(writer->sequence, INTERNED(debug_annotation_string_values),
                                value.number));
        break;
    case NUMBER_TAG(ANNOTATION(pointer_value)):
        (void)snprintf(pointer, sizeof pointer, "0x%" PRIx64, value.number);
        json_text(json, key, pointer);
        break;
    case BYTES_TAG(ANNOTATION(nested_value)):
        write_nested(writer, key, value.bytes);
        break;
    case BYTES_TAG(ANNOTATION(legacy_json_value)):
        json_foreign_value(json, key, value.bytes);
        break;
    case BYTES_TAG(ANNOTATION(proto_value)):
        write_message(writer, key,
                      type_name.data ? schema_find_type(writer->schema, type_name) : NO_INDEX,
                      value.bytes);
        break;
    case BYTES_TAG(ANNOTATION(dict_entries)):
        json_begin_object(json, key);
        while (has_room(writer) && cursor_find(&cursor, ANNOTATION(dict_entries), &part))
            write_named_annotation(writer, part);
        json_end_object(json);
        break;
    case BYTES_TAG(ANNOTATION(array_values)):
        json_begin_array(json, key);
        while (has_room(writer) && cursor_find(&cursor, ANNOTATION(array_values), &part))
            write_annotation(writer, NULL, part);
        json_end_array(json);
        break;
    default:
        json_null(json, key);
    }
}

static void write_named_annotation(struct argument_writer *writer, struct span bytes)
{
    struct span name = {0};
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(ANNOTATION(name)))
            name = field.bytes;
        else if (field.tag == NUMBER_TAG(ANNOTATION(name_iid)))
            name = sequence_text(writer->sequence, INTERNED(debug_annotation_names), field.number);
    }
    write_annotation(writer, event_arguments_key(writer->recording, name), bytes);
}

/* NOLINTEND(misc-no-recursion) */

static void write_log_message(struct argument_writer *writer, struct span bytes)
{
    timeline_LogMessage message = {0};
    wire_decode(bytes, timeline_LogMessage_fields, &message);
    struct json *json = &writer->json;
    json_begin_object(json, "track_event");
    json_begin_object(json, "log_message");
    json_span(json, "message",
              sequence_text(writer->sequence, INTERNED(log_message_body), message.body_iid));
    write_location(writer, message.source_location_iid, location_keys);
    json_end_object(json);
    if (message.has_prio)
        json_integer(json, "priority", message.prio);
    json_end_object(json);
}

static void write_event_field(struct argument_writer *writer, const struct wire_field *field)
{
    static const char *const task_keys[] = {"src_file", "src_func", "src_line"};
    timeline_TaskExecution task = {0};
    char id[32];
    switch (field->tag) {
    case BYTES_TAG(EVENT(debug_annotations)):
        write_named_annotation(writer, field->bytes);
        break;
    case BYTES_TAG(EVENT(task_execution)):
        wire_decode(field->bytes, timeline_TaskExecution_fields, &task);
        write_location(writer, task.posted_from_iid, task_keys);
        break;
    case NUMBER_TAG(EVENT(source_location_iid)):
        write_location(writer, field->number, location_keys);
        break;
    case BYTES_TAG(EVENT(log_message)):
        write_log_message(writer, field->bytes);
        break;
    case NUMBER_TAG(EVENT(correlation_id)):
        (void)snprintf(id, sizeof id, "tp:#%" PRIu64, field->number);
        json_text(&writer->json, "correlation_id", id);
        break;
    case BYTES_TAG(EVENT(correlation_id_str)):
        json_span(&writer->json, "correlation_id", field->bytes);
        break;
    case NUMBER_TAG(EVENT(correlation_id_str_iid)):
        json_span(&writer->json, "correlation_id",
                  sequence_text(writer->sequence, INTERNED(correlation_id_str), field->number));
        break;
    default:
        break;
    }
}

bool event_arguments_append(struct recording *recording, const struct sequence *sequence,
                            struct span event, struct buffer *out)
{
    const struct trace_schema *schema = recording->job->schema;
    struct argument_writer writer = {recording, &schema->schema, sequence,
                                     .json = {.out = out, .depth = 1}};
    bool has_typed = false;
    struct cursor cursor = cursor_over(event);
    for (struct wire_field field; has_room(&writer) && cursor_field(&cursor, &field);) {
        write_event_field(&writer, &field);
        has_typed |= is_typed_argument(field.tag >> 3);
    }
    if (has_typed)
        write_fields(&writer, schema->track_event_type, event, true);
    return !writer.failed && !recording->track.key.failed;
}
