/* diff: what changed between two dumps of one trace, or between two traces. */
#ifndef ANALYSIS_DIFF_H
#define ANALYSIS_DIFF_H

#include "analysis/comparison.h"
#include "analysis/difference_profile.h"
#include "analysis/java_rows.h"
#include "analysis/noise.h"
#include "analysis/tree.h"

/* With --normalize, all its values before are scaled so that the two totals are equal. */
struct diff_table {
    struct group_pair pair;
    struct sample_types types;
    const char *rows_word;
    struct change total;
    change_array changes; /* the rows, unless the request is for a tree */
    struct tree tree;
    double scales[VALUE_COUNT];
    struct sampling sampling;
    bool has_unlike_events;
    bool has_java_growth;
    struct java_growth java_growth;
    bool passed_as_noise; /* some change is over the threshold, but within the noise */
};

/* Zeroed, it is empty. It must not move once it is found. */
struct diff {
    const struct request *request;
    struct comparison comparison;
    ARRAY(struct diff_table) tables;
    struct difference_profile profile; /* of the only table, if the request wants one */
    struct gate gate;
};

bool diff_prepare(struct request *request, struct error *error);

/* `trace` is the later one. Free the result even after a failure. */
bool diff_find(struct diff *diff, const struct trace *trace, const struct request *request,
               struct warnings *warnings, struct error *error);
void diff_free(struct diff *diff);

/* Whether sampling alone can explain one of the table's changes, or that of its total. */
static inline bool diff_change_is_noise(const struct diff_table *table,
                                        const struct sample_type *type, const struct change *change)
{
    return noise_explains(&table->sampling, type, change->values[BEFORE], change->values[AFTER],
                          change == &table->total ? 1 : table->changes.count);
}

/* The same for a row of the table's tree. */
bool diff_tree_row_is_noise(const struct diff_table *table, const struct tree_row *row);

#endif
