#include "timeline/field_merge.h"

struct singular_field {
    uint32_t key; /* its number */
    size_t values_left;
    struct buffer joined; /* messages merge when they are joined end to end */
};

/* NULL unless the schema knows the field as it is on the wire. */
static const struct schema_field *known_field(const struct schema *schema, uint32_t type,
                                              uint32_t tag)
{
    const struct schema_field *field = schema_field(schema, type, tag >> 3);
    return field && field->wire_type == (tag & 7) ? field : NULL;
}

static bool count_values(const struct schema *schema, uint32_t type, struct span bytes,
                         struct table *singulars)
{
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field wire; cursor_field(&cursor, &wire);) {
        const struct schema_field *field = known_field(schema, type, wire.tag);
        if (!field || !field_is_merged(field))
            continue;
        struct singular_field *singular = table_intern(singulars, &field->number, NULL);
        if (!singular)
            return false;
        singular->values_left++;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most `depth` deep */
void field_merge_message(const struct schema *schema, uint32_t type, struct span bytes,
                         unsigned depth, struct buffer *out)
{
    struct table singulars = TABLE_OF(struct singular_field);
    out->failed |= !count_values(schema, type, bytes, &singulars);
    struct cursor cursor = cursor_over(bytes);
    struct wire_field wire;
    for (const uint8_t *start = cursor.at; cursor_field(&cursor, &wire); start = cursor.at) {
        const struct schema_field *field = known_field(schema, type, wire.tag);
        struct singular_field *singular = field ? table_find(&singulars, &field->number) : NULL;
        bool is_opened = field && field->type == FIELD_MESSAGE && depth > 0;
        if (singular && is_opened && (singular->values_left > 1 || singular->joined.size > 0)) {
            buffer_append(&singular->joined, wire.bytes.data, wire.bytes.size);
            out->failed |= singular->joined.failed;
            wire.bytes = buffer_span(&singular->joined);
        }
        if (singular && --singular->values_left > 0)
            continue;
        if (!is_opened) {
            buffer_append(out, start, (size_t)(cursor.at - start));
            continue;
        }
        size_t opened = wire_begin(out, field->number);
        field_merge_message(schema, field->value_type, wire.bytes, depth - 1, out);
        wire_end(out, opened);
        if (singular)
            buffer_free(&singular->joined);
    }
    buffer_append(out, cursor.at, cursor_left(&cursor));
    for (size_t i = 0; i < singulars.count; i++)
        buffer_free(&((struct singular_field *)table_at(&singulars, i))->joined);
    table_free(&singulars);
}
