/* Converts times to the trace's clock, through the snapshots seen so far. */
#ifndef TRACE_CLOCKS_H
#define TRACE_CLOCKS_H

#include "base/span.h"
#include "base/table.h"

enum {
    CLOCK_ID_MONOTONIC_COARSE = 4,
    CLOCK_ID_BOOTTIME = 6,
};

/* Where a clock id was seen. Each machine has its own clocks, and ids 64 to 127 are private to
 * a sequence. */
struct clock_scope {
    uint32_t machine;
    uint32_t sequence;
};

/* A time that may not be on the trace's clock yet. */
struct moment {
    int64_t ns;
    uint32_t clock; /* NO_INDEX once it is */
};

struct clocks {
    struct table clocks;
    struct table groups; /* of snapshots that list the same clocks */
    uint32_t trace_clock_id;
    bool trace_clock_fixed; /* by the first conversion */
    uint32_t default_id;    /* for packets that name no clock; 0 if their time stands as it is */
    uint32_t changes;       /* counts the changes that can alter a route between clocks */
    uint32_t searches;
    uint64_t search_steps;
    uint32_t last_used;
};

void clocks_init(struct clocks *clocks);
void clocks_free(struct clocks *clocks);

bool clocks_add_snapshot(struct clocks *clocks, struct clock_scope scope, struct span snapshot);

/* Takes a reading of a clock, and converts it if the snapshots so far allow. Each packet's
 * reading must be passed once and in order, because a clock can be incremental. */
bool clocks_read(struct clocks *clocks, struct clock_scope scope, uint32_t clock_id,
                 uint64_t reading, struct moment *moment);

/* Tries again to convert a moment. False only if memory runs out. */
bool clocks_convert(struct clocks *clocks, struct moment *moment);

#endif
