/* What the options' filters let through. */
#ifndef PROFILE_FILTER_H
#define PROFILE_FILTER_H

#include "profile/trace.h"

/* A value of options.dump for the commands alone. Unlike T2P_DUMP_LAST, it keeps perf samples. */
enum {
    DUMP_LAST_IF_ANY = T2P_DUMP_PEAK - 1
};

/* The t2p_kind bits that are left once each option has ruled out the kinds it cannot apply to. */
uint32_t filter_kinds(const struct t2p_options *options);

/* Words for the option that rules out the last of `kinds`. NULL if one is left, or if the flags
 * that name kinds leave none. */
const char *filter_restriction(const struct t2p_options *options, uint32_t kinds);

/* Fails if the options contradict each other, and warns of one that will have no effect. */
bool filter_check(const struct t2p_options *options, struct warnings *warnings,
                  struct error *error);

bool filter_keeps_process(const struct t2p_options *options, const struct process *process);

/* These two test the process too. */
bool filter_keeps_heap(const struct t2p_options *options, const struct trace *trace,
                       const struct heap *heap);
bool filter_keeps_thread(const struct t2p_options *options, const struct trace *trace,
                         const struct thread *thread);

bool filter_keeps_timestamp(const struct t2p_options *options, int64_t timestamp_ns);

/* The times of the perf samples to keep. */
struct time_window {
    int64_t first_ns, last_ns;
};

struct time_window filter_time_window(const struct t2p_options *options, const struct trace *trace);

static inline bool time_window_holds(struct time_window window, int64_t time_ns)
{
    return time_ns >= window.first_ns && time_ns <= window.last_ns;
}

/* The number of the dump that `dump` names, which is a number or a t2p_dump other than
 * T2P_DUMP_ALL. It is 0 if the heap has no such dump. */
uint32_t filter_dump_number(const struct trace *trace, const struct trace_heap *heap, int64_t dump);

bool filter_keeps_warning(const struct t2p_options *options, const struct trace *trace,
                          const struct warning *warning);

/* Adds the trace's warnings about the processes and kinds that pass. With T2P_STRICT, fails if
 * any part of the trace was lost to damage. */
bool filter_warnings(const struct t2p_options *options, const struct trace *trace,
                     struct warnings *warnings, struct error *error);

#endif
