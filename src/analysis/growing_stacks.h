/* The callstacks behind a native heap's growth, and the caller that they share. */
#ifndef ANALYSIS_GROWING_STACKS_H
#define ANALYSIS_GROWING_STACKS_H

#include "analysis/spread.h"

struct growing_stack {
    uint32_t callstack;
    uint32_t finding; /* NO_INDEX for the spread growth */
    int64_t gain;     /* in bytes, while its finding's rate holds */
    int64_t bytes_per_second;
    int64_t last_bytes;
    const uint32_t
        *frames; /* as sites, from the allocator's caller to the root, inlined ones too */
    size_t depth;
};

/* Zeroed, it is empty. */
struct growing_stacks {
    struct growing_stack *items;
    size_t count, capacity;
    struct arena frames;
};

void growing_stacks_free(struct growing_stacks *stacks);

/* Fills empty stacks with the `most` fastest stacks of each leak, each suspect and the spread
 * growth, and sets their `stacks`. Names the spread's caller. `by_callstack` is the heap's growth.
 */
bool growing_stacks_build(struct growing_stacks *stacks, finding_array *findings,
                          struct spread *spread, const struct growth *by_callstack,
                          struct sites *sites, size_t most);

#endif
