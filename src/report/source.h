/* What a report can show in one timeline: a heap, a process's Java heap, or all the perf samples.
 * A source has steps, which are its dumps, or equal slices of the sampled time. */
#ifndef REPORT_SOURCE_H
#define REPORT_SOURCE_H

#include "output/json.h"
#include "profile/profile.h"
#include "profile/selection.h"

struct source {
    const struct selection *selection;
    enum t2p_kind kind;
    uint32_t heap; /* NO_INDEX for perf samples */
    uint32_t step_count;
    struct sample_types types;
    int64_t peaks[VALUE_COUNT]; /* of its totals */
    int64_t first_ns, slice_ns; /* perf samples only */
};

typedef ARRAY(struct source) source_array;

/* Every heap and Java heap that has a selected dump, each kind with the largest first, and the
 * selected perf samples. */
bool sources_list(source_array *sources, const struct selection *selection, struct error *error);

/* Whether a step's samples add this value to the step before, and do not stand alone. */
static inline bool source_is_running(const struct source *source, enum value value)
{
    return source->kind != T2P_KIND_JAVA_HEAP && value != VALUE_IDLE_BYTES;
}

/* Of the value that is shown first. */
static inline int64_t source_peak(const struct source *source)
{
    return source->peaks[source->types.items[source->types.shown].value];
}

/* A site in one of the sources. */
struct source_site {
    uint32_t heap;
    uint32_t site;
};

struct profile source_empty_profile(const struct source *source);

/* Dumps come once each and in order. A slice's samples come in any number of parts. */
typedef bool step_visitor(void *context, uint32_t step, const struct profile *samples);
bool source_replay(const struct source *source, step_visitor *visit, void *context,
                   struct error *error);

/* Writes a Source of page/data.js. */
bool source_describe(const struct source *source, struct json *json, struct error *error);

#endif
