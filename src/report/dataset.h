/* What a report shows with one timeline and one flame graph: a heap, a process's Java heap, the
 * samples of one event, or one table of a comparison. Its steps are its dumps, slices of time, or
 * the two sides. */
#ifndef REPORT_DATASET_H
#define REPORT_DATASET_H

#include "analysis/diff.h"
#include "report/slices.h"

struct dataset {
    const struct selection *selection; /* of a comparison, the later */
    struct sample_types types;
    uint32_t heap;                       /* NO_INDEX for perf samples and for a comparison */
    index_array dumps;                   /* of a heap: by step, one of the trace's */
    struct slices slices;                /* of perf samples */
    const struct comparison *comparison; /* these two are NULL within one trace */
    const struct diff_table *compared;
    const struct profile *profiles; /* by step, in place of a heap's own; may be NULL */
    uint32_t step_count;
    int64_t (*totals)[VALUE_COUNT]; /* by step; of a slice, its own */
    int64_t peaks[VALUE_COUNT];     /* the most that one view can show */
    index_array kept_sites;         /* never folded: findings, or the first rows of `diff` */
};

typedef ARRAY(struct dataset) dataset_array;

/* Fills an empty array with all that is selected, each kind with the largest first. Free it even
 * after a failure. */
bool datasets_list(dataset_array *datasets, const struct selection *selection, struct error *error);

/* The same, with a dataset for each of its tables. */
bool datasets_list_compared(dataset_array *datasets, const struct diff *diff, struct error *error);

void datasets_free(dataset_array *datasets);

static inline bool dataset_has_slices(const struct dataset *dataset)
{
    return dataset->slices.count > 0;
}

/* Of one that has slices. */
static inline const struct perf_event *dataset_event(const struct dataset *dataset)
{
    return &dataset->selection->trace->perf_events.items[dataset->slices.event];
}

/* Whether a step's samples add this value to the step before, and do not stand alone. */
static inline bool dataset_is_running(const struct dataset *dataset, enum value value)
{
    return !dataset->compared && dataset->types.kind != T2P_KIND_JAVA_HEAP &&
           value != VALUE_IDLE_BYTES;
}

/* Which of two traces a step is of; 0 within one trace. */
static inline enum side dataset_side(const struct dataset *dataset, uint32_t step)
{
    return dataset->compared ? (enum side)step : BEFORE;
}

/* The value that the page opens on. */
static inline enum value dataset_shown_value(const struct dataset *dataset)
{
    return dataset->types.items[dataset->types.shown].value;
}

struct profile dataset_empty_profile(const struct dataset *dataset);

/* Dumps and sides come in order, and slices in any. */
bool dataset_replay(const struct dataset *dataset, step_visitor *visit, void *context,
                    struct error *error);

#endif
