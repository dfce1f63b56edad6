/* Counts the perf samples that pass the filters, for all processes in one scan of the store. */
#ifndef PROFILE_PERF_TALLY_H
#define PROFILE_PERF_TALLY_H

#include "profile/focus.h"

struct stack_count {
    struct stack_count_key {
        uint32_t callstack;
        uint32_t thread; /* as in struct sample */
    } key;
    int64_t samples;
};

struct process_tally {
    ARRAY(struct stack_count) counts;
    index_array events; /* those that triggered its samples, --focus and --ignore aside */
};

/* Zeroed, it is empty. */
struct perf_tally {
    ARRAY(struct process_tally) processes; /* by process; empty if the trace has no threads */
    int64_t first_ns, last_ns;             /* of all samples, whatever the filters */
    int64_t first_counted_ns, last_counted_ns;
};

bool perf_tally_build(struct perf_tally *tally, const struct trace *trace,
                      const struct filter *filter, const struct focus *focus, struct error *error);
void perf_tally_free(struct perf_tally *tally);

/* Appends the event and its rate, such as "cpu-clock (100 Hz)". */
void perf_event_append(const struct perf_event *event, struct buffer *out);

#endif
