/* The rows of a trace that pass the filters, for a database to hold. Without filters that is
 * every row, even in a trace that has no profile. */
#ifndef DATABASE_FILTERED_ROWS_H
#define DATABASE_FILTERED_ROWS_H

#include "profile/filter.h"

/* Zeroed, it is empty. */
struct excerpt {
    const struct trace *trace;
    const struct filter *filter;

    /* By id. */
    bool *keeps_heap;
    bool *keeps_thread;
    bool *keeps_callstack;
    bool *keeps_frame;
    bool *keeps_mapping;
    /* By dump, or NO_INDEX if it is left out. A dump that is kept takes in the records of those
     * before it that are not, from this one on, so that its totals stay true. */
    uint32_t *first_taken_in;
    struct time_window window;
};

/* Fails as a selection does if there are filters and they select nothing, and gives the same
 * warnings of them and of libraries without names. Free the excerpt even after a failure. */
bool excerpt_build(struct excerpt *excerpt, const struct trace *trace, const struct filter *filter,
                   bool warns_of_unnamed, struct warnings *warnings, struct error *error);
void excerpt_free(struct excerpt *excerpt);

/* NO_INDEX, which is the whole trace, is kept. */
bool excerpt_keeps_process(const struct excerpt *excerpt, uint32_t process);

/* These pass each record that is kept to `visit`, in order, until it fails. A callstack has
 * at most one change in a dump. */
typedef bool heap_change_fn(void *context, uint32_t dump, const struct heap_change *change);
bool excerpt_visit_heap_changes(const struct excerpt *excerpt, heap_change_fn *visit, void *context,
                                struct error *error);

typedef bool perf_sample_fn(void *context, const struct perf_sample *sample);
bool excerpt_visit_perf_samples(const struct excerpt *excerpt, perf_sample_fn *visit, void *context,
                                struct error *error);

/* Whether the dump is kept, and is of this kind of heap. */
static inline bool excerpt_keeps_dump(const struct excerpt *excerpt, uint32_t dump,
                                      enum t2p_kind kind)
{
    const struct trace *trace = excerpt->trace;
    return excerpt->first_taken_in[dump] != NO_INDEX &&
           trace->heaps.items[trace->dumps.items[dump].heap].row.kind == kind;
}

#endif
