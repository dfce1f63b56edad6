/* Growth that is spread over many sites, of which none need look like a leak by itself. */
#ifndef ANALYSIS_SPREAD_H
#define ANALYSIS_SPREAD_H

#include "analysis/findings.h"

/* The heap without its main leaks, and without the sites that would hide or fake a trend. */
struct spread {
    struct pace pace;
    int64_t *live_bytes; /* at each of the growth's dumps */
    bool *has_finding;   /* by finding */
    /* The rest is known only if it keeps growing. */
    size_t site_count; /* the fewest that make up nine tenths of the growth */
    uint32_t caller;   /* a site that holds only a function; NO_INDEX if they share none */
    double share;      /* of the whole heap's growth: the caller's, or else that of all the sites */
    struct stack_range stacks;
};

/* Gives the rate of the whole heap, too: that of its leaks and its spread growth. False if memory
 * runs out; free the spread even then. */
bool spread_build(struct spread *spread, const struct growth *growth, const struct work *work,
                  const finding_array *findings, double *heap_bytes_per_second);
void spread_free(struct spread *spread);

static inline bool spread_is_growing(const struct spread *spread)
{
    return spread->pace.trend.kind == TREND_GROWING;
}

#endif
