#include "timeline/ftrace_repeats.h"

enum {
    MAX_PROBES = 8 /* so that no choice of events makes the search slow */
};

static uint16_t top_of(uint64_t hash)
{
    return (uint16_t)(hash >> 48);
}

struct repeat *repeats_find(const struct repeats *repeats, uint64_t hash, struct span bytes,
                            uint32_t generation)
{
    for (size_t i = 0; i < MAX_PROBES; i++) {
        uint32_t slot = repeats->slots[(hash + i) % COUNT_OF(repeats->slots)];
        if (slot == 0)
            break;
        struct repeat *repeat = &repeats->list.items[(uint16_t)slot - 1];
        if (slot >> 16 == top_of(hash) && repeat->generation == generation &&
            span_equals((struct span){repeat->bytes, repeat->size}, bytes))
            return repeat;
    }
    return NULL;
}

bool repeats_note(struct repeats *repeats, uint64_t hash)
{
    uint16_t *seen = &repeats->seen_once[hash % COUNT_OF(repeats->seen_once)];
    bool was_noted = *seen == top_of(hash);
    *seen = top_of(hash);
    return was_noted;
}

bool repeats_add(struct repeats *repeats, uint64_t hash, const struct repeat *repeat)
{
    for (size_t i = 0; i < MAX_PROBES && repeats->list.count < MAX_REPEATS; i++) {
        uint32_t *slot = &repeats->slots[(hash + i) % COUNT_OF(repeats->slots)];
        if (*slot != 0)
            continue;
        if (!array_append(&repeats->list, *repeat))
            return false;
        *slot = (uint32_t)top_of(hash) << 16 | (uint32_t)repeats->list.count;
        break;
    }
    return true;
}
