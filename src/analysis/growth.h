/* How the live bytes of each site of one heap moved from dump to dump. Only the changes are kept,
 * so it is no larger than the heap's records. */
#ifndef ANALYSIS_GROWTH_H
#define ANALYSIS_GROWTH_H

#include "analysis/sites.h"
#include "profile/selection.h"

struct growth_dump {
    uint32_t dump;      /* in the trace */
    int64_t time_ns;    /* its packet's time, and never before that of the dump before */
    int64_t live_bytes; /* of all the series */
};

/* A site's live bytes from this dump until its next point. Before its first, they are 0. */
struct growth_point {
    uint32_t dump; /* in the growth's dumps */
    uint32_t next; /* the site's next point, or NO_INDEX */
    int64_t live_bytes;
};

struct series {
    uint32_t key;         /* the site, or the callstack */
    uint32_t first_point; /* NO_INDEX if no dump caught it with live bytes */
    uint32_t last_point;
    int64_t allocated_bytes; /* up to the last dump; 0 in a Java heap */
    int64_t allocated_count;
};

struct growth {
    const struct trace *trace;
    uint32_t heap;
    ARRAY(struct growth_dump) dumps; /* unchanged ones too */
    struct table series;             /* of struct series */
    ARRAY(struct growth_point) points;
};

/* `heap` is one of the trace's, native or Java. The selection gives the times and the stacks to
 * keep. With no `sites`, a native heap gets a series for each callstack. One with too few dumps for
 * a trend gets only its totals. Free the growth even after a failure. */
bool growth_build(struct growth *growth, const struct selection *selection, struct sites *sites,
                  uint32_t heap, struct error *error);
void growth_free(struct growth *growth);

static inline const struct series *growth_series(const struct growth *growth, size_t index)
{
    return table_at(&growth->series, index);
}

static inline const struct dump *growth_dump(const struct growth *growth, size_t index)
{
    return &growth->trace->dumps.items[growth->dumps.items[index].dump];
}

static inline bool growth_is_native(const struct growth *growth)
{
    return growth->trace->heaps.items[growth->heap].row.kind == T2P_KIND_HEAP;
}

static inline int64_t growth_duration_ns(const struct growth *growth)
{
    return growth->dumps.items[growth->dumps.count - 1].time_ns - growth->dumps.items[0].time_ns;
}

/* It starts as {series->first_point}. */
struct series_cursor {
    uint32_t next;
    int64_t live_bytes;
};

/* The live bytes at `dump`, which is not before that of the call before. */
static inline int64_t growth_advance(const struct growth *growth, struct series_cursor *cursor,
                                     size_t dump)
{
    while (cursor->next != NO_INDEX && growth->points.items[cursor->next].dump <= dump) {
        const struct growth_point *point = &growth->points.items[cursor->next];
        *cursor = (struct series_cursor){point->next, point->live_bytes};
    }
    return cursor->live_bytes;
}

/* From one of the growth's dumps to a later one. */
int64_t growth_gain(const struct growth *growth, const struct series *series, size_t first,
                    size_t last);

/* Fills `live_bytes`, which has room for a value for each of the growth's dumps. */
void growth_expand(const struct growth *growth, const struct series *series, int64_t *live_bytes);

#endif
