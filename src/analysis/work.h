/* A heap's dumps on a clock that runs only while its process works. An interval in which it
 * allocates nothing is no evidence for a leak or against one. */
#ifndef ANALYSIS_WORK_H
#define ANALYSIS_WORK_H

#include "analysis/growth.h"
#include "analysis/trend.h"

/* The first dump, and those that end an interval of work; an even choice of them if they are many.
 */
struct work_clock {
    uint32_t dumps[TREND_MOST_DUMPS]; /* in the growth's dumps */
    double seconds[TREND_MOST_DUMPS];
    size_t count;
};

struct work {
    struct work_clock active; /* runs while the process allocates at all */
    struct work_clock busy;   /* also stops while it allocates only a trickle */
    double interval_bytes;    /* the heap's sampling interval */
};

/* A trend whose `first` and `last` are among the growth's dumps. */
struct pace {
    struct trend trend;
    double seconds; /* of work between them */
};

/* The growth has at least one dump. False if memory runs out. */
bool work_measure(struct work *work, const struct growth *growth);

static inline double work_seconds(const struct work *work)
{
    return work->active.seconds[work->active.count - 1];
}

/* A history keeps growing if it does by either clock. */
struct pace work_pace_of_series(const struct work *work, const struct growth *growth,
                                const struct series *series, double freed_bytes);

/* `live_bytes` has a value for each of the growth's dumps. */
struct pace work_pace_of_levels(const struct work *work, const int64_t *live_bytes,
                                double freed_bytes);

#endif
