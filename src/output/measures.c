#include "output/measures.h"

struct measures measures_of(const struct sample_types *types, bool is_all)
{
    const struct sample_type *ranked = &types->items[types->shown];
    struct measures measures = {{ranked}, 1};
    /* A heap that records frees has too many values for one line. */
    bool is_crowded = types->kind == T2P_KIND_HEAP && sample_types_find(types, VALUE_LIVE_BYTES);
    for (size_t i = 0; i < types->count; i++) {
        bool is_minor = types->minor_values >> types->items[i].value & 1;
        if (i != types->shown && (is_all || !is_minor) &&
            (is_all || !is_crowded || strcmp(types->items[i].unit, ranked->unit) == 0))
            measures.items[measures.count++] = &types->items[i];
    }
    return measures;
}

void measures_write_json(struct json *json, const struct sample_types *types, const int64_t *values)
{
    struct measures measures = measures_of(types, true);
    for (size_t i = 0; i < measures.count; i++)
        json_integer(json, measures.items[i]->key, values[measures.items[i]->value]);
}
