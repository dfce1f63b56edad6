/* Keeps running counters for each heap, so that a dump costs its own records and not all the
 * earlier ones. Going back to an earlier dump starts again from the first. */
#ifndef PROFILE_HEAP_REPLAY_H
#define PROFILE_HEAP_REPLAY_H

#include "profile/profile.h"

struct heap_state {
    sample_array samples;
    uint32_t dumps_applied;
};

/* Set the trace and zero the rest. */
struct heap_replay {
    const struct trace *trace;
    ARRAY(struct heap_state) heaps;
    /* By callstack, 1 plus its place among the samples being changed; all 0 between calls. */
    index_array places;
};

void heap_replay_free(struct heap_replay *replay);

/* Adds the changes of the dumps from `first` to `last` to the samples, of which each callstack has
 * one. A dump that stands alone first empties them. */
bool heap_replay_add(struct heap_replay *replay, uint32_t first, uint32_t last,
                     sample_array *samples, struct error *error);

/* Gives the heap's samples as they are at `dump`, an index into trace.dumps. If `is_final`, the
 * heap's counters are given away and not copied. */
bool heap_replay_at(struct heap_replay *replay, uint32_t dump, bool is_final, sample_array *samples,
                    struct error *error);

/* Gives what the dumps from `first` to `last` added to the one before them. */
bool heap_replay_interval(struct heap_replay *replay, uint32_t first, uint32_t last,
                          sample_array *samples, struct error *error);

#endif
