/* The outcome of --fail-above. */
#ifndef ANALYSIS_GATE_H
#define ANALYSIS_GATE_H

#include "analysis/groups.h"
#include "base/quantity.h"
#include "base/units.h"

struct threshold {
    const char *text; /* as it was typed; NULL if there is no gate */
    struct quantity quantity;
};

/* Zeroed, it has no verdict. */
struct gate {
    enum t2p_verdict verdict;
    struct buffer reason; /* one line: what tripped it, or why it cannot tell and what to do */
};

void gate_free(struct gate *gate);

/* Tripping outranks being undecided, which outranks passing. The first reason for the verdict
 * stays.
 */
void gate_pass(struct gate *gate);
void gate_doubt(struct gate *gate, const char *format, ...) PRINTF_LIKE(2, 3);
void gate_trip(struct gate *gate, const char *format, ...) PRINTF_LIKE(2, 3);

/* The value of a table that the threshold is about: the ranked one, unless a time asks for a
 * clock's. NULL if the table has none in the threshold's unit. */
const struct sample_type *gate_value(const struct threshold *threshold,
                                     const struct sample_types *types);

/* A share is of `whole`. */
bool gate_is_exceeded(const struct threshold *threshold, int64_t amount, int64_t whole);

/* The share of a trace's perf samples that were not lost on their way. */
double gate_kept_share(const struct trace *trace);

/* Doubts the verdict if the selection's profiles of `kinds` lack a part of what happened. Perf
 * samples may fall short of `wanted_share` by a tenth. `name` is the trace's, or NULL. */
void gate_doubt_gaps(struct gate *gate, const struct selection *selection, uint32_t kinds,
                     double wanted_share, const char *name);

/* For when the tables are judged: doubts a gate that had none to judge. False if memory ran out. */
bool gate_finish(struct gate *gate, const struct threshold *threshold);

#endif
