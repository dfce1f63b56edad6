#include "timeline/schema.h"

struct numbered_field {
    struct field_key {
        uint32_t owner;
        uint32_t number;
    } key;
    uint32_t field;
};

void schema_init(struct schema *schema)
{
    *schema = (struct schema){.numbers = TABLE_OF(struct numbered_field)};
}

void schema_free(struct schema *schema)
{
    string_pool_free(&schema->type_names);
    for (size_t i = 0; i < schema->small_numbers.count; i++)
        free(schema->small_numbers.items[i].items);
    free(schema->small_numbers.items);
    free(schema->fields.items);
    table_free(&schema->numbers);
    arena_free(&schema->names);
}

static struct span without_prefix(struct span name, const char *prefix)
{
    return span_starts_with(name, prefix) ? span_after(name, strlen(prefix)) : name;
}

static struct span short_name(struct span name)
{
    return without_prefix(without_prefix(name, "."), "perfetto.protos.");
}

bool schema_add_type(struct schema *schema, struct span name, uint32_t *type, struct error *error)
{
    *type = string_pool_intern(&schema->type_names, short_name(name));
    if (*type == NO_INDEX)
        return false;
    if (*type >= SCHEMA_MAX_TYPES)
        return fail(error, T2P_ERROR_LIMIT, "the descriptors define more than %d types",
                    SCHEMA_MAX_TYPES);
    return array_extend_to(&schema->small_numbers, (size_t)*type + 1);
}

uint32_t schema_find_type(const struct schema *schema, struct span name)
{
    uint32_t type = string_pool_find(&schema->type_names, short_name(name));
    return type < schema->small_numbers.count ? type : NO_INDEX;
}

const struct schema_field *schema_look_up_field(const struct schema *schema, uint32_t type,
                                                uint32_t number)
{
    const struct numbered_field *found =
        table_find(&schema->numbers, &(struct field_key){type, number});
    return found ? &schema->fields.items[found->field] : NULL;
}

static uint8_t wire_type_of(enum field_type type)
{
    switch (type) {
    case FIELD_DOUBLE:
    case FIELD_FIXED64:
    case FIELD_SFIXED64:
        return PB_WT_64BIT;
    case FIELD_FLOAT:
    case FIELD_FIXED32:
    case FIELD_SFIXED32:
        return PB_WT_32BIT;
    case FIELD_STRING:
    case FIELD_BYTES:
    case FIELD_MESSAGE:
    case FIELD_GROUP:
        return PB_WT_STRING;
    default:
        return PB_WT_VARINT;
    }
}

/* A type's array grows by a bounded step for each field, so large numbers cost no memory. */
static bool index_small_number(index_array *small, uint32_t number, uint32_t field)
{
    enum {
        MOST_GROWTH = 32
    };
    if (number >= small->count + MOST_GROWTH)
        return true;
    if (!array_extend_to(small, (size_t)number + 1))
        return false;
    small->items[number] = field + 1;
    return true;
}

bool schema_add_field(struct schema *schema, struct schema_field field, struct span name,
                      struct error *error)
{
    const struct schema_field *earlier = schema_field(schema, field.owner, field.number);
    if (earlier && earlier->origin > field.origin)
        return true;
    if (schema->fields.count == SCHEMA_MAX_FIELDS)
        return fail(error, T2P_ERROR_LIMIT, "the descriptors define more than %d fields",
                    SCHEMA_MAX_FIELDS);

    uint8_t *label = arena_allocate(&schema->names, field.label.size + LABEL_PADDING);
    field.name = arena_copy(&schema->names, name);
    if (!label || !field.name)
        return false;
    memcpy(label, field.label.data, field.label.size);
    memset(label + field.label.size, 0, LABEL_PADDING);
    field.label.data = label;
    schema->has_user_fields |= field.origin == ORIGIN_USER;
    field.wire_type = wire_type_of(field.type);

    uint32_t index = (uint32_t)schema->fields.count;
    if (!array_append(&schema->fields, field))
        return false;
    struct numbered_field *numbered =
        table_intern(&schema->numbers, &(struct field_key){field.owner, field.number}, NULL);
    if (!numbered)
        return false;
    numbered->field = index;
    return index_small_number(&schema->small_numbers.items[field.owner], field.number, index);
}

double field_real(enum field_type type, uint64_t bits)
{
    if (type == FIELD_FLOAT) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}
