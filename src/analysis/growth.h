/* How the live bytes of each site of one heap moved from dump to dump. Only the changes are kept,
 * so it is no larger than the heap's records. */
#ifndef ANALYSIS_GROWTH_H
#define ANALYSIS_GROWTH_H

#include "analysis/sites.h"

struct growth_dump {
    uint32_t dump;   /* in the trace */
    int64_t time_ns; /* its packet's time, and never before that of the dump before */
};

/* A site's live bytes from this dump until its next point. Before its first, they are 0. */
struct growth_point {
    uint32_t dump; /* in the growth's dumps */
    uint32_t next; /* the site's next point, or NO_INDEX */
    int64_t live_bytes;
};

struct site_series {
    uint32_t key;         /* the site */
    uint32_t first_point; /* NO_INDEX if no dump caught it with live bytes */
    uint32_t last_point;
    int64_t allocated_bytes; /* up to the last dump; 0 in a Java heap */
    int64_t allocated_count;
};

struct growth {
    const struct trace *trace;
    uint32_t heap;
    ARRAY(struct growth_dump) dumps; /* unchanged ones too */
    struct table series;             /* of struct site_series */
    ARRAY(struct growth_point) points;
};

/* `heap` is one of the trace's, native or Java. Of the filter, only the times count. Free
 * the growth even after a failure. */
bool growth_build(struct growth *growth, struct sites *sites, uint32_t heap,
                  const struct filter *filter, struct error *error);
void growth_free(struct growth *growth);

static inline const struct site_series *growth_series(const struct growth *growth, size_t index)
{
    return table_at(&growth->series, index);
}

/* Fills `live_bytes`, which has room for a value for each of the growth's dumps. */
void growth_expand(const struct growth *growth, const struct site_series *series,
                   int64_t *live_bytes);

#endif
