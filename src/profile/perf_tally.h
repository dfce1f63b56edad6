/* Adds up the perf samples that pass the filters, for all processes and events in one scan of the
 * store. */
#ifndef PROFILE_PERF_TALLY_H
#define PROFILE_PERF_TALLY_H

#include "profile/focus.h"

struct stack_count {
    uint32_t callstack;
    uint32_t thread; /* as in struct sample */
    int64_t samples;
    int64_t weight;
};

/* The samples of one event in one process. There is one at least, unless filter.keeps_emptied. */
struct process_tally {
    uint32_t event;
    uint32_t process;
    ARRAY(struct stack_count) counts;
    int64_t samples;
    int64_t weight;
};

/* Zeroed, it is empty. */
struct perf_tally {
    ARRAY(struct process_tally) processes; /* by event, then by process */
    int64_t first_ns, last_ns;             /* of all samples, whatever the filters */
};

bool perf_tally_build(struct perf_tally *tally, const struct trace *trace,
                      const struct filter *filter, const struct focus *focus, struct error *error);
void perf_tally_free(struct perf_tally *tally);

/* Appends the event and its rate, such as "cpu-clock (100 Hz)". */
void perf_event_append(const struct perf_event *event, struct buffer *out);

#endif
