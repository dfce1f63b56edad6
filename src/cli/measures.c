#include "cli/measures.h"

static const struct measure *measure_of(const struct sample_types *types, enum value value)
{
    static const struct measure samples = {VALUE_SAMPLES, "SAMPLES", "samples", units_count};
    static const struct measure of_heaps[VALUE_COUNT] = {
        {VALUE_ALLOCATED_COUNT, "ALLOCATIONS", "allocated_count", units_count},
        {VALUE_ALLOCATED_BYTES, "ALLOCATED", "allocated_bytes", units_bytes},
        {VALUE_LIVE_COUNT, "OBJECTS", "live_count", units_count},
        {VALUE_LIVE_BYTES, "LIVE", "live_bytes", units_bytes},
        {VALUE_IDLE_BYTES, "IDLE", "idle_bytes", units_bytes},
    };
    return types->count == 1 ? &samples : &of_heaps[value];
}

struct measures measures_of(const struct sample_types *types, bool is_all)
{
    const struct sample_type *ranked = &types->items[types->shown];
    struct measures measures = {{measure_of(types, ranked->value)}, 1};
    bool has_frees = types->count > 3;
    for (size_t i = 0; i < types->count; i++) {
        if (i != types->shown &&
            (is_all || !has_frees || strcmp(types->items[i].unit, ranked->unit) == 0))
            measures.items[measures.count++] = measure_of(types, types->items[i].value);
    }
    return measures;
}

void measures_print_json(struct json *json, const struct sample_types *types, const int64_t *values)
{
    struct measures measures = measures_of(types, true);
    for (size_t i = 0; i < measures.count; i++)
        json_integer(json, measures.items[i]->key, values[measures.items[i]->value]);
}
