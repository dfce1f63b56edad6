/* Decides which profiles a filter asks for, in which order and under which names. */
#ifndef PROFILE_SELECTION_H
#define PROFILE_SELECTION_H

#include "profile/kinds.h"
#include "profile/perf_tally.h"

struct choice {
    struct t2p_profile summary;
    uint32_t process; /* NO_INDEX for merged perf samples */
    uint32_t heap;    /* NO_INDEX for perf samples */
    uint32_t event;   /* NO_INDEX for a heap */
    /* Of perf samples: indexes into perf.processes. */
    uint32_t first_tally;
    uint32_t tally_count;
    /* Dumps of equal time make one profile. These are indexes into trace.dumps. */
    uint32_t first_dump;
    uint32_t last_dump;
    uint64_t rank; /* orders the profiles of one kind */
};

/* Zeroed, it is empty. */
struct selection {
    const struct trace *trace;
    struct filter filter;
    struct focus focus;
    ARRAY(struct choice) choices; /* heaps, then perf samples by event, then Java heaps */
    struct perf_tally perf;
    struct arena file_names;
};

/* If nothing is selected, fails with T2P_ERROR_NO_PROFILE and says what there is to select. Free
 * the selection even then. */
bool selection_build(struct selection *selection, const struct trace *trace,
                     const struct filter *filter, struct warnings *warnings, struct error *error);
void selection_free(struct selection *selection);

/* The choice's heap, or NULL for perf samples. */
static inline const struct heap *selection_heap(const struct selection *selection,
                                                const struct choice *choice)
{
    return choice->heap == NO_INDEX ? NULL : &selection->trace->heaps.items[choice->heap].row;
}

/* The choice's event, or NULL for a heap. */
static inline const struct perf_event *selection_event(const struct selection *selection,
                                                       const struct choice *choice)
{
    return choice->event == NO_INDEX ? NULL : &selection->trace->perf_events.items[choice->event];
}

/* Fails if the filter asks for a value that the profile lacks. */
bool selection_types(const struct selection *selection, const struct choice *choice,
                     struct sample_types *types, struct error *error);

#endif
