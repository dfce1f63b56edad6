#include "timeline/descriptor.h"

#include <stdio.h>

#include "descriptor_set.pb.h"

enum {
    LABEL_REPEATED = 3,
    MAX_FIELD_NUMBER = (1 << 29) - 1
};

struct descriptor_reader {
    struct schema *schema;
    enum schema_origin origin;
    struct error *error;
};

/* A full name, such as "perfetto.protos.TrackEvent.LegacyEvent". */
struct full_name {
    uint8_t text[SCHEMA_MAX_NAME_BYTES];
    size_t size;
};

static struct span span_of_name(const struct full_name *name)
{
    return (struct span){name->text, name->size};
}

static bool malformed(const struct descriptor_reader *reader, const char *what)
{
    return fail(reader->error, T2P_ERROR_BAD_INPUT, "not a sound FileDescriptorSet: %s", what);
}

static bool check_end(const struct descriptor_reader *reader, const struct cursor *cursor)
{
    return cursor_at_end(cursor) || malformed(reader, "its fields do not parse");
}

/* Names are printed as they are, so this is what keeps them from forging a line. */
static bool check_name(const struct descriptor_reader *reader, struct span name)
{
    static const char allowed[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.";
    if (name.size == 0)
        return malformed(reader, "a name is missing");
    if (name.size > SCHEMA_MAX_NAME_BYTES)
        return fail(reader->error, T2P_ERROR_LIMIT, "a name is longer than %d bytes",
                    SCHEMA_MAX_NAME_BYTES);
    for (size_t i = 0; i < name.size; i++) {
        if (!memchr(allowed, name.data[i], sizeof allowed - 1))
            return malformed(reader, "a name holds more than letters, digits, '_' and '.'");
    }
    return true;
}

static bool join_name(const struct descriptor_reader *reader, const struct full_name *scope,
                      struct span name, struct full_name *joined)
{
    if (!check_name(reader, name))
        return false;
    if (scope->size + (scope->size > 0) + name.size > SCHEMA_MAX_NAME_BYTES)
        return fail(reader->error, T2P_ERROR_LIMIT, "a full name is longer than %d bytes",
                    SCHEMA_MAX_NAME_BYTES);
    *joined = *scope;
    if (joined->size > 0)
        joined->text[joined->size++] = '.';
    memcpy(joined->text + joined->size, name.data, name.size);
    joined->size += name.size;
    return true;
}

/* Our own package only keeps C names apart: its messages stand for Perfetto's. */
static bool add_type(const struct descriptor_reader *reader, struct span name, uint32_t *type)
{
    static const char own_package[] = "timeline.";
    if (!check_name(reader, name))
        return false;
    if (name.data[0] == '.')
        name = span_after(name, 1);
    if (reader->origin == ORIGIN_BUILT_IN && span_starts_with(name, own_package))
        name = span_after(name, sizeof own_package - 1);
    return schema_add_type(reader->schema, name, type, reader->error);
}

/* `owner` is NO_INDEX for an extension, which names its own. */
static bool read_field(const struct descriptor_reader *reader, const struct full_name *scope,
                       uint32_t owner, struct span bytes)
{
    descriptor_Field read = {0};
    if (!wire_decode(bytes, descriptor_Field_fields, &read))
        return malformed(reader, "a field does not parse");
    if (read.number == 0 || read.number > MAX_FIELD_NUMBER)
        return malformed(reader, "a field has no valid number");
    if (read.type < FIELD_DOUBLE || read.type > FIELD_SINT64)
        return malformed(reader, "a field has no valid type");
    struct schema_field field = {
        .label = read.name,
        .owner = owner,
        .number = (uint32_t)read.number,
        .value_type = NO_INDEX,
        .type = (enum field_type)read.type,
        .is_repeated = read.label == LABEL_REPEATED,
        .origin = reader->origin,
    };
    if (!check_name(reader, read.name))
        return false;
    if (field.type == FIELD_GROUP)
        return true; /* no trace can hold one: its wire types are refused */
    if ((field.type == FIELD_MESSAGE || field.type == FIELD_ENUM) &&
        !add_type(reader, read.type_name, &field.value_type))
        return false;

    uint8_t bracketed[SCHEMA_MAX_NAME_BYTES + 2] = {'['};
    if (owner == NO_INDEX) {
        struct full_name name;
        if (!add_type(reader, read.extendee, &field.owner) ||
            !join_name(reader, scope, read.name, &name))
            return false;
        memcpy(bracketed + 1, name.text, name.size);
        bracketed[name.size + 1] = ']';
        field.label = (struct span){bracketed, name.size + 2};
    }
    return schema_add_field(reader->schema, field, read.name, reader->error);
}

static bool read_enum(const struct descriptor_reader *reader, const struct full_name *scope,
                      struct span bytes)
{
    descriptor_Enum read = {0};
    struct full_name name;
    struct schema_field value = {
        .value_type = NO_INDEX, .type = FIELD_ENUM, .origin = reader->origin};
    if (!wire_decode(bytes, descriptor_Enum_fields, &read))
        return malformed(reader, "an enum does not parse");
    if (!join_name(reader, scope, read.name, &name) ||
        !add_type(reader, span_of_name(&name), &value.owner))
        return false;
    struct cursor cursor = cursor_over(bytes);
    for (struct span part; cursor_find(&cursor, descriptor_Enum_value_tag, &part);) {
        descriptor_EnumValue entry = {0};
        if (!wire_decode(part, descriptor_EnumValue_fields, &entry))
            return malformed(reader, "an enum's value does not parse");
        if (!check_name(reader, entry.name))
            return false;
        value.label = entry.name;
        value.number = (uint32_t)entry.number;
        /* Of aliases, protoc prints the first. */
        const struct schema_field *alias = schema_field(reader->schema, value.owner, value.number);
        if ((!alias || alias->origin != value.origin) &&
            !schema_add_field(reader->schema, value, entry.name, reader->error))
            return false;
    }
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): at most DESCRIPTOR_MAX_DEPTH deep */
static bool read_message(const struct descriptor_reader *reader, const struct full_name *scope,
                         struct span bytes, unsigned depth, uint32_t *type)
{
    if (depth == DESCRIPTOR_MAX_DEPTH)
        return fail(reader->error, T2P_ERROR_LIMIT, "messages are nested more than %d deep",
                    DESCRIPTOR_MAX_DEPTH);
    descriptor_Message read = {0};
    struct full_name name;
    if (!wire_decode(bytes, descriptor_Message_fields, &read))
        return malformed(reader, "a message does not parse");
    bool ok =
        join_name(reader, scope, read.name, &name) && add_type(reader, span_of_name(&name), type);
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field part; ok && cursor_field(&cursor, &part);) {
        if (part.tag == BYTES_TAG(descriptor_Message_field_tag))
            ok = read_field(reader, &name, *type, part.bytes);
        else if (part.tag == BYTES_TAG(descriptor_Message_extension_tag))
            ok = read_field(reader, &name, NO_INDEX, part.bytes);
        else if (part.tag == BYTES_TAG(descriptor_Message_enum_type_tag))
            ok = read_enum(reader, &name, part.bytes);
        else if (part.tag == BYTES_TAG(descriptor_Message_nested_type_tag))
            ok = read_message(reader, &name, part.bytes, depth + 1, &(uint32_t){0});
    }
    return ok && check_end(reader, &cursor);
}
/* NOLINTEND(misc-no-recursion) */

static bool read_file(const struct descriptor_reader *reader, struct span bytes)
{
    descriptor_File read = {0};
    struct full_name package = {0};
    if (!wire_decode(bytes, descriptor_File_fields, &read))
        return malformed(reader, "a file does not parse");
    bool ok =
        read.package.size == 0 || join_name(reader, &(struct full_name){0}, read.package, &package);
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field part; ok && cursor_field(&cursor, &part);) {
        if (part.tag == BYTES_TAG(descriptor_File_message_type_tag))
            ok = read_message(reader, &package, part.bytes, 0, &(uint32_t){0});
        else if (part.tag == BYTES_TAG(descriptor_File_enum_type_tag))
            ok = read_enum(reader, &package, part.bytes);
        else if (part.tag == BYTES_TAG(descriptor_File_extension_tag))
            ok = read_field(reader, &package, NO_INDEX, part.bytes);
    }
    return ok && check_end(reader, &cursor);
}

bool descriptor_add_set(struct schema *schema, struct span set, enum schema_origin origin,
                        struct error *error)
{
    struct descriptor_reader reader = {schema, origin, error};
    if (set.size > DESCRIPTOR_MAX_BYTES)
        return fail(error, T2P_ERROR_LIMIT, "a descriptor may have at most %d MiB",
                    DESCRIPTOR_MAX_BYTES >> 20);
    struct cursor cursor = cursor_over(set);
    for (struct wire_field part; cursor_field(&cursor, &part);) {
        if (part.tag != BYTES_TAG(descriptor_FileSet_file_tag))
            return malformed(&reader, "it holds something other than files");
        if (!read_file(&reader, part.bytes))
            return false;
    }
    return check_end(&reader, &cursor);
}

bool descriptor_add_built_in(struct schema *schema, struct error *error)
{
    static const uint8_t set[] = {
#include "built_in_schema.inc"
    };
    return descriptor_add_set(schema, (struct span){set, sizeof set}, ORIGIN_BUILT_IN, error);
}

bool descriptor_add_event(struct schema *schema, uint32_t owner, uint64_t number,
                          struct span message, struct error *error)
{
    struct descriptor_reader reader = {schema, ORIGIN_TRACE, error};
    if (number == 0 || number > MAX_FIELD_NUMBER)
        return malformed(&reader, "an event has no valid number");
    /* Events of different groups or recordings can share a name, so each gets its own scope. */
    struct full_name scope = {0};
    scope.size =
        (size_t)snprintf((char *)scope.text, sizeof scope.text, "generic%zu", schema->fields.count);
    struct schema_field field = {
        .owner = owner, .number = (uint32_t)number, .type = FIELD_MESSAGE, .origin = ORIGIN_TRACE};
    descriptor_Message read = {0};
    if (!read_message(&reader, &scope, message, 0, &field.value_type) ||
        !wire_decode(message, descriptor_Message_fields, &read))
        return false;
    field.label = read.name;
    return schema_add_field(schema, field, read.name, error);
}
