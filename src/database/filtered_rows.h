/* The rows of a trace that pass the filters, for a database to hold. Without filters that is
 * every row, even in a trace that has no profile. */
#ifndef DATABASE_FILTERED_ROWS_H
#define DATABASE_FILTERED_ROWS_H

#include "profile/profile.h"

/* Zeroed, it is empty. */
struct filtered_rows {
    const struct trace *trace;
    const struct filter *filter;

    /* By id. */
    bool *keeps_heap;
    bool *keeps_thread;
    bool *keeps_event;
    bool *keeps_callstack;
    bool *keeps_frame;
    bool *keeps_mapping;
    /* By dump, or NO_INDEX if it is left out. A dump that is kept merges the changes of those
     * before it that are not, from this one on, so that its totals stay true. */
    uint32_t *first_merged;
    struct time_window window;
};

/* Fails as a selection does if there are filters and they select nothing, and gives the same
 * warnings of them and of libraries without names. Free them even after a failure. */
bool filtered_rows_build(struct filtered_rows *filtered, const struct trace *trace,
                         const struct filter *filter, bool warns_of_unnamed,
                         struct warnings *warnings, struct error *error);
void filtered_rows_free(struct filtered_rows *filtered);

/* NO_INDEX, which is the whole trace, is kept. */
bool filtered_rows_keep_process(const struct filtered_rows *filtered, uint32_t process);

/* These pass each record that is kept to `visit`, in order, until it fails. A change is what a dump
 * added to the values of a callstack, which has at most one in that dump. */
typedef bool heap_change_fn(void *context, uint32_t dump, const struct sample *change);
bool filtered_rows_visit_heap_changes(const struct filtered_rows *filtered, heap_change_fn *visit,
                                      void *context, struct error *error);

typedef bool perf_sample_fn(void *context, const struct perf_sample *sample);
bool filtered_rows_visit_perf_samples(const struct filtered_rows *filtered, perf_sample_fn *visit,
                                      void *context, struct error *error);

/* Whether the dump is kept, and is of this kind of heap. */
static inline bool filtered_rows_keep_dump(const struct filtered_rows *filtered, uint32_t dump,
                                           enum t2p_kind kind)
{
    const struct trace *trace = filtered->trace;
    return filtered->first_merged[dump] != NO_INDEX &&
           trace->heaps.items[trace->dumps.items[dump].heap].row.kind == kind;
}

#endif
