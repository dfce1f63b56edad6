#include "profile/heap_replay.h"

#include "store/records.h"

void heap_replay_free(struct heap_replay *replay)
{
    for (size_t i = 0; i < replay->heaps.count; i++)
        free(replay->heaps.items[i].samples.items);
    free(replay->heaps.items);
    free(replay->places.items);
}

static void mark_places(struct heap_replay *replay, const sample_array *samples)
{
    for (uint32_t i = 0; i < samples->count; i++)
        replay->places.items[samples->items[i].stack] = i + 1;
}

static void clear_places(struct heap_replay *replay, const sample_array *samples)
{
    for (size_t i = 0; i < samples->count; i++)
        replay->places.items[samples->items[i].stack] = 0;
}

/* NULL if memory runs out. */
static int64_t *values_of(struct heap_replay *replay, sample_array *samples, uint32_t callstack)
{
    uint32_t *place = &replay->places.items[callstack];
    if (*place == 0) {
        if (!array_append(samples, (struct sample){.stack = callstack}))
            return NULL;
        *place = (uint32_t)samples->count;
    }
    return samples->items[*place - 1].values;
}

/* Idle bytes do not run on, so they are taken from the last dump alone. */
static bool add_records(struct heap_replay *replay, const struct dump *dump, bool is_last,
                        sample_array *samples, struct error *error)
{
    struct heap_changes changes = heap_changes_of(replay->trace->store, dump, error);
    bool ok = true;
    for (struct heap_change change; ok && heap_changes_next(&changes, &change);) {
        int64_t *values = values_of(replay, samples, (uint32_t)change.callstack);
        ok = values != NULL;
        if (ok) {
            values[VALUE_ALLOCATED_COUNT] += change.allocated_count;
            values[VALUE_ALLOCATED_BYTES] += change.allocated_bytes;
            values[VALUE_LIVE_COUNT] += heap_change_live_count(&change);
            values[VALUE_LIVE_BYTES] += heap_change_live_bytes(&change);
            values[VALUE_IDLE_BYTES] += is_last ? change.idle_bytes : 0;
        }
    }
    return heap_changes_end(&changes) && ok;
}

/* The last of the dumps from `first` to `last` that stands alone, or NO_INDEX. */
static uint32_t last_fresh_start(const struct trace *trace, uint32_t first, uint32_t last)
{
    for (uint32_t dump = last + 1; dump-- > first;) {
        if (trace->dumps.items[dump].stands_alone)
            return dump;
    }
    return NO_INDEX;
}

bool heap_replay_add(struct heap_replay *replay, uint32_t first, uint32_t last,
                     sample_array *samples, struct error *error)
{
    uint32_t fresh_start = last_fresh_start(replay->trace, first, last);
    if (fresh_start != NO_INDEX) {
        first = fresh_start;
        samples->count = 0;
    }
    for (size_t i = 0; i < samples->count; i++)
        samples->items[i].values[VALUE_IDLE_BYTES] = 0;
    bool ok = array_extend_to(&replay->places, replay->trace->stacks.count);
    if (!ok)
        return false;
    mark_places(replay, samples);
    for (uint32_t dump = first; ok && dump <= last; dump++)
        ok = add_records(replay, &replay->trace->dumps.items[dump], dump == last, samples, error);
    clear_places(replay, samples);
    return ok;
}

bool heap_replay_at(struct heap_replay *replay, uint32_t dump, bool is_final, sample_array *samples,
                    struct error *error)
{
    const struct dump *row = &replay->trace->dumps.items[dump];
    if (!array_extend_to(&replay->heaps, replay->trace->heaps.count))
        return false;
    struct heap_state *state = &replay->heaps.items[row->heap];
    if (state->dumps_applied >= row->number)
        state->samples.count = state->dumps_applied = 0;
    uint32_t next = dump + 1 - row->number + state->dumps_applied;
    state->dumps_applied = row->number;
    bool ok = heap_replay_add(replay, next, dump, &state->samples, error);
    if (!ok || is_final) {
        *samples = state->samples;
        *state = (struct heap_state){0};
        return ok;
    }
    ok = array_reserve(samples, state->samples.count);
    for (size_t i = 0; ok && i < state->samples.count; i++)
        ok = array_append(samples, state->samples.items[i]);
    return ok;
}

static bool subtract(struct heap_replay *replay, sample_array *samples, const sample_array *before)
{
    mark_places(replay, samples);
    bool ok = true;
    for (size_t i = 0; ok && i < before->count; i++) {
        int64_t *values = values_of(replay, samples, before->items[i].stack);
        ok = values != NULL;
        for (enum value value = 0; ok && value < VALUE_IDLE_BYTES; value++)
            values[value] -= before->items[i].values[value];
    }
    clear_places(replay, samples);
    return ok;
}

bool heap_replay_interval(struct heap_replay *replay, uint32_t first, uint32_t last,
                          sample_array *samples, struct error *error)
{
    if (!heap_replay_add(replay, first, last, samples, error))
        return false;
    if (replay->trace->dumps.items[first].number == 1 ||
        last_fresh_start(replay->trace, first, last) == NO_INDEX)
        return true;
    sample_array before = {0};
    bool ok = heap_replay_at(replay, first - 1, false, &before, error) &&
              subtract(replay, samples, &before);
    free(before.items);
    return ok;
}
