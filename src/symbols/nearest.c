#include "symbols/nearest.h"

/* Until it is settled, a slot holds the best record that starts after the address before. */
struct nearest_slot {
    struct code_record record;
    const struct code_record *best; /* NULL, or the record of this slot or an earlier one */
    uint8_t *name;                  /* owns record.name */
};

bool nearest_init(struct nearest *nearest, struct lookup *lookup)
{
    *nearest = (struct nearest){lookup, allocate_zeroed(lookup->count, sizeof *nearest->slots)};
    return nearest->slots != NULL;
}

void nearest_free(struct nearest *nearest)
{
    for (size_t i = 0; nearest->slots && i < nearest->lookup->count; i++)
        free(nearest->slots[i].name);
    free(nearest->slots);
    nearest->slots = NULL;
}

static bool is_better(const struct code_record *a, const struct code_record *b)
{
    return a->start != b->start ? a->start > b->start : a->rank > b->rank;
}

bool nearest_offer(struct nearest *nearest, const struct code_record *record)
{
    size_t index = lookup_first_from(nearest->lookup, record->start);
    if (index == nearest->lookup->count)
        return true;
    struct nearest_slot *slot = &nearest->slots[index];
    if (slot->best && !is_better(record, slot->best))
        return true;
    if (record->name.size > 0) {
        uint8_t *name = realloc(slot->name, record->name.size);
        if (!name)
            return false;
        slot->name = memcpy(name, record->name.data, record->name.size);
    }
    slot->record = *record;
    slot->record.name.data = slot->name;
    slot->best = &slot->record;
    return true;
}

void nearest_settle(struct nearest *nearest)
{
    for (size_t i = 1; i < nearest->lookup->count; i++)
        if (!nearest->slots[i].best)
            nearest->slots[i].best = nearest->slots[i - 1].best;
}

const struct code_record *nearest_below(const struct nearest *nearest, size_t index)
{
    return nearest->slots[index].best;
}

const struct code_record *nearest_at(const struct nearest *nearest, size_t index)
{
    const struct code_record *best = nearest->slots[index].best;
    return best && nearest->lookup->addresses[index] - best->start < best->size ? best : NULL;
}

bool nearest_name_functions(const struct nearest *nearest)
{
    struct lookup *lookup = nearest->lookup;
    const struct code_record *copied = NULL;
    const char *name = NULL;
    for (size_t i = 0; i < lookup->count; i++) {
        const struct code_record *record = nearest_at(nearest, i);
        if (!record)
            continue;
        if (record != copied)
            name = arena_copy(&lookup->memory, record->name);
        copied = record;
        if (!name || !lookup_set_function(lookup, i, name))
            return false;
    }
    return true;
}
