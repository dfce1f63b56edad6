/* The part of a trace that one request is about. A filter is a plain value: to narrow one, copy it.
 */
#ifndef PROFILE_FILTER_H
#define PROFILE_FILTER_H

#include "profile/trace.h"

/* A value of filter.dump. Unlike T2P_DUMP_LAST, it keeps perf samples. */
enum {
    DUMP_LAST_IF_ANY = T2P_DUMP_FIRST - 1
};

struct time_bound {
    bool is_given;
    bool is_relative; /* to the start of the trace */
    int64_t ns;
};

/* A reason to keep some kinds only. */
struct restriction {
    uint32_t kinds;   /* 0 if it is not in force */
    const char *text; /* "--heap selects heapprofd's heaps" */
};

enum {
    MOST_NEEDS = 4
};

/* Zeroed, it keeps everything. The members mean what those of t2p_options do, and what they point
 * to is borrowed. */
struct filter {
    uint32_t kinds;
    const uint32_t *pids;
    size_t pid_count;
    const char *process;
    const char *heap;
    const int64_t *timestamps_ns;
    size_t timestamp_count;
    int64_t dump;
    const uint32_t *tids;
    size_t tid_count;
    const char *thread;
    const char *event;
    struct time_bound from, to;
    const char *focus, *ignore;
    bool keeps_emptied; /* a profile stays even if those two leave nothing of it */
    struct restriction needs[MOST_NEEDS]; /* those of the question, which no option lifts */

    /* How the profiles of that part are made. */
    uint32_t flags;
    const char *value;
    const char *file_ending;
    bool lists_weight; /* have it beside the count, even where it is not the default */
};

/* Keeps only `kinds`. If the trace has none of them, the error starts with `text`. */
void filter_need(struct filter *filter, uint32_t kinds, const char *text);

/* The same filter, but of the last dump of each heap unless it picks dumps itself. */
struct filter filter_with_last_dump(struct filter filter);

/* The t2p_kind bits that are left once each option has ruled out the kinds it cannot apply to. */
uint32_t filter_kinds(const struct filter *filter);

/* Words for the option that rules out the last of `kinds`. NULL if one is left, or if the flags
 * that name kinds leave none. */
const char *filter_restriction(const struct filter *filter, uint32_t kinds);

/* Fails if the options contradict each other, and warns of one that will have no effect. */
bool filter_check(const struct filter *filter, struct warnings *warnings, struct error *error);

bool filter_keeps_process(const struct filter *filter, const struct process *process);

/* These two test the process too. */
bool filter_keeps_heap(const struct filter *filter, const struct trace *trace,
                       const struct heap *heap);
bool filter_keeps_thread(const struct filter *filter, const struct trace *trace,
                         const struct thread *thread);

/* By event, whether its samples pass. The caller frees it. NULL if memory runs out. */
bool *filter_events(const struct filter *filter, const struct trace *trace);

/* By its timestamp and by when it was taken; filter_dump_number applies `filter->dump`.
 */
bool filter_keeps_dump(const struct filter *filter, const struct trace *trace,
                       const struct dump *dump);

/* The times of the samples and the dumps to keep. */
struct time_window {
    int64_t first_ns, last_ns;
};

struct time_window filter_time_window(const struct filter *filter, const struct trace *trace);

static inline bool time_window_holds(struct time_window window, int64_t time_ns)
{
    return time_ns >= window.first_ns && time_ns <= window.last_ns;
}

/* The number of the dump that `dump` names, which is a number or a t2p_dump other than
 * T2P_DUMP_ALL. The first, the last and the peak are those between `from` and `to`. It is 0 if the
 * heap has no such dump. */
uint32_t filter_dump_number(const struct filter *filter, const struct trace *trace,
                            const struct trace_heap *heap, int64_t dump);

bool filter_keeps_warning(const struct filter *filter, const struct trace *trace,
                          const struct warning *warning);

/* Adds the trace's warnings about the processes and kinds that pass, and those about its names.
 * With T2P_STRICT, fails if any part of the trace was lost to damage. */
bool filter_warnings(const struct filter *filter, const struct trace *trace,
                     struct warnings *warnings, struct error *error);

#endif
