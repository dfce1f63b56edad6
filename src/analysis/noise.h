/* Whether sampling alone can explain a difference. trace_to_text-analysis(7) gives the rule. */
#ifndef ANALYSIS_NOISE_H
#define ANALYSIS_NOISE_H

#include "analysis/difference.h"
#include "analysis/groups.h"

/* How the two sides of a table were sampled. */
struct sampling {
    enum t2p_kind kind;
    double interval_bytes[SIDE_COUNT];
    bool is_one_run;      /* the later dump holds all the samples of the earlier one */
    const double *scales; /* that the values before were multiplied by; may be NULL */
};

/* The longest sampling interval among a group's heap dumps. */
double noise_interval_bytes(const struct trace *trace, const struct group *group);

/* Among more rows, chance gives larger differences, so `row_count` raises the bar. */
bool noise_explains(const struct sampling *sampling, const struct sample_type *type,
                    const int64_t *before, const int64_t *after, size_t row_count);

#endif
