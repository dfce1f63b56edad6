/* The names and types of protobuf fields, gathered from descriptors. Messages of one name are one
 * type, whichever descriptor they come from, and their fields add up. */
#ifndef TIMELINE_SCHEMA_H
#define TIMELINE_SCHEMA_H

#include "base/string_pool.h"
#include "base/wire.h"

/* trace_to_text-timeline(7) states these. */
enum {
    SCHEMA_MAX_NAME_BYTES = 255,
    SCHEMA_MAX_TYPES = 1 << 16,
    SCHEMA_MAX_FIELDS = 1 << 18 /* enum values count too */
};

enum {
    LABEL_PADDING = 32 /* this much may be read past a label's end */
};

/* As descriptors number them. */
enum field_type {
    FIELD_DOUBLE = 1,
    FIELD_FLOAT,
    FIELD_INT64,
    FIELD_UINT64,
    FIELD_INT32,
    FIELD_FIXED64,
    FIELD_FIXED32,
    FIELD_BOOL,
    FIELD_STRING,
    FIELD_GROUP,
    FIELD_MESSAGE,
    FIELD_BYTES,
    FIELD_UINT32,
    FIELD_ENUM,
    FIELD_SFIXED32,
    FIELD_SFIXED64,
    FIELD_SINT32,
    FIELD_SINT64
};

/* Where a definition comes from. It replaces one from the same or an earlier origin. */
enum schema_origin {
    ORIGIN_BUILT_IN,
    ORIGIN_TRACE,
    ORIGIN_USER
};

/* A field of a message, or a value of an enum. Names hold only letters, digits, '_' and '.'. */
struct schema_field {
    struct span label; /* as the text format has it: `name`, or `[package.name]` for an extension */
    const char *name;
    uint32_t owner;
    uint32_t number;
    uint32_t value_type; /* of a message or an enum; else NO_INDEX */
    enum field_type type;
    uint8_t wire_type;
    bool is_repeated;
    enum schema_origin origin;
};

struct schema {
    struct string_pool type_names;
    ARRAY(index_array) small_numbers;  /* for each type and number: a field's index plus 1, or 0 */
    ARRAY(struct schema_field) fields; /* one that is replaced stays, with its index */
    struct table numbers;
    struct arena names;
    bool has_user_fields;
};

void schema_init(struct schema *schema);
void schema_free(struct schema *schema);

/* Finds or adds a type. Perfetto's package is left out of names: ".perfetto.protos.Trace" and
 * "Trace" are one type. */
bool schema_add_type(struct schema *schema, struct span name, uint32_t *type, struct error *error);

/* NO_INDEX if there is none. */
uint32_t schema_find_type(const struct schema *schema, struct span name);

/* Copies the field with these names. Pointers to other fields go stale. */
bool schema_add_field(struct schema *schema, struct schema_field field, struct span name,
                      struct error *error);

const struct schema_field *schema_look_up_field(const struct schema *schema, uint32_t type,
                                                uint32_t number);

/* The fields of one type, for many lookups. It goes stale when the schema changes. */
struct type_view {
    const struct schema *schema;
    const struct schema_field *fields;
    const uint32_t *small_numbers;
    size_t small_count;
    uint32_t type;
};

/* `type` may be NO_INDEX, which has no fields. */
static inline struct type_view schema_view(const struct schema *schema, uint32_t type)
{
    index_array small = type == NO_INDEX ? (index_array){0} : schema->small_numbers.items[type];
    return (struct type_view){schema, schema->fields.items, small.items, small.count, type};
}

/* NULL if there is none. */
static inline const struct schema_field *type_field(const struct type_view *view, uint32_t number)
{
    if (number < view->small_count && view->small_numbers[number] != 0)
        return &view->fields[view->small_numbers[number] - 1];
    return view->type == NO_INDEX ? NULL : schema_look_up_field(view->schema, view->type, number);
}

static inline const struct schema_field *schema_field(const struct schema *schema, uint32_t type,
                                                      uint32_t number)
{
    struct type_view view = schema_view(schema, type);
    return type_field(&view, number);
}

static inline uint32_t schema_index_of(const struct schema *schema,
                                       const struct schema_field *field)
{
    return (uint32_t)(field - schema->fields.items);
}

#define FIXED64_TAG(field_number) ((uint32_t)(field_number) << 3 | PB_WT_64BIT)

/* Whether the bytes of a field on the wire are a packed run of this field's numbers. */
static inline bool field_is_packed(const struct schema_field *field, uint32_t tag)
{
    return (tag & 7) == PB_WT_STRING && field->is_repeated && field->wire_type != PB_WT_STRING;
}

/* The bits of a number, whether it is a varint or of fixed width. */
static inline uint64_t field_bits(const struct wire_field *field)
{
    uint64_t bits = field->number;
    for (size_t i = 0; i < field->bytes.size && i < sizeof bits; i++)
        bits |= (uint64_t)field->bytes.data[i] << 8 * i;
    return bits;
}

/* Reads the next number of a packed run. */
static inline bool field_next_packed(struct cursor *run, uint8_t wire_type, uint64_t *bits)
{
    if (wire_type == PB_WT_VARINT)
        return cursor_varint(run, bits);
    struct wire_field fixed = {.bytes = {run->at, wire_type == PB_WT_64BIT ? 8 : 4}};
    if (cursor_left(run) < fixed.bytes.size)
        return false;
    run->at += fixed.bytes.size;
    *bits = field_bits(&fixed);
    return true;
}

/* Turns an integer's bits into its value, and says whether that is an int64_t. */
static inline bool field_widen(enum field_type type, uint64_t *bits)
{
    switch (type) {
    case FIELD_INT32:
    case FIELD_SFIXED32:
    case FIELD_ENUM:
        *bits = (uint64_t)(int64_t)(int32_t)*bits;
        return true;
    case FIELD_INT64:
    case FIELD_SFIXED64:
        return true;
    case FIELD_SINT32:
    case FIELD_SINT64:
        *bits = type == FIELD_SINT32 ? (uint32_t)*bits : *bits;
        *bits = *bits >> 1 ^ -(*bits & 1);
        return true;
    case FIELD_UINT32:
        *bits = (uint32_t)*bits;
        return false;
    default:
        return false;
    }
}

/* The value of a FIELD_DOUBLE or a FIELD_FLOAT. */
double field_real(enum field_type type, uint64_t bits);

#endif
