/* The leak rule: whether one history of live bytes keeps growing. trace_to_text-leaks(7) explains
 * it with an example. */
#ifndef ANALYSIS_TREND_H
#define ANALYSIS_TREND_H

#include <stddef.h>

enum {
    TREND_LEAST_DUMPS = 5,
    TREND_MOST_DUMPS = 512, /* thin a longer history out */
};

struct history {
    const double *seconds; /* of work done by each dump; they never fall */
    const double *live_bytes;
    size_t count;
    double interval_bytes; /* the sampling interval; 0 if the sizes are exact */
    double freed_bytes;    /* in all */
};

/* From the least alarming to the most. */
enum trend_kind {
    TREND_NONE,    /* it does not grow, or has stopped */
    TREND_SLIGHT,  /* it grows by only a few samples */
    TREND_SLOWING, /* it is levelling off, like a cache that fills */
    TREND_RECENT,  /* it began to grow too near the end to tell */
    TREND_GROWING,
};

struct trend {
    enum trend_kind kind;
    double bytes_per_second;
    size_t first, last;             /* the dumps between which that rate holds */
    double recent_bytes_per_second; /* of what is too recent to tell, whatever came before it */
};

struct trend trend_of(struct history history);

/* Such as "slowing". */
const char *trend_word(enum trend_kind kind);

#endif
