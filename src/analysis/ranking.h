/* Adds up the samples of one trace's profiles by site, function, library, thread or process. */
#ifndef ANALYSIS_RANKING_H
#define ANALYSIS_RANKING_H

#include "analysis/sites.h"

enum grouping {
    BY_SITE, /* in a Java heap, by class */
    BY_FUNCTION,
    BY_LIBRARY,
    BY_THREAD, /* perf samples with thread labels only */
    BY_PROCESS,
    BY_OBJECT, /* of a Java heap, for top; the ranking itself is by class */
};

/* What --by takes, by grouping. NULL follows the last. */
extern const char *const grouping_words[];

struct rank {
    /* A thread or a process of the trace, or else a site. That of a function or a library holds
     * only its names. */
    uint32_t key;
    uint32_t last_sample; /* so that a recursive stack counts once */
    int64_t values[VALUE_COUNT];
    int64_t cumulative; /* by function or library: the ranked value of all stacks through it */
};

struct ranking {
    struct sites *sites;
    enum grouping grouping;
    enum value ranked;   /* the value that orders the rows; set by the first profile */
    bool sorts_by_total; /* by `cumulative` first; set it before finishing */
    size_t ordered_rows; /* if it is set, the rows after so many may be in any order */
    int64_t totals[VALUE_COUNT];
    ARRAY(struct rank) rows; /* the largest first, once it is finished; none is all zero */
    index_array places;      /* until then: by key, 1 plus the place of its row, or 0 */
    uint32_t sample_count;
    bool is_perf;
};

/* Only values that overlap can overflow, and their sums are never shown. */
static inline void add_values(int64_t *sums, const int64_t *values)
{
    for (enum value value = 0; value < VALUE_COUNT; value++)
        sums[value] = (int64_t)((uint64_t)sums[value] + (uint64_t)values[value]);
}

static inline void add_samples(int64_t *sums, const struct profile *profile)
{
    for (size_t i = 0; i < profile->samples.count; i++)
        add_values(sums, profile->samples.items[i].values);
}

void ranking_init(struct ranking *ranking, struct sites *sites, enum grouping grouping);
void ranking_free(struct ranking *ranking);

/* The profiles must be of one kind. `process` is that of a heap; perf samples know their own.
 * False if memory runs out. */
bool ranking_add(struct ranking *ranking, const struct profile *profile, uint32_t process);

/* Makes the rows. Perf sites that differ only in their line become one, under the hottest line. */
bool ranking_finish(struct ranking *ranking);

/* For after the values or `ranked` have changed. */
bool ranking_sort(struct ranking *ranking);

/* The names of a row. That of a thread or a process is its `function`. */
struct site_names ranking_names(const struct ranking *ranking, uint32_t key);

#endif
