/* What changed between two rankings, which may be of different traces. Rows are matched by their
 * names alone: pids, addresses and line numbers differ from run to run and from build to build. */
#ifndef ANALYSIS_DIFFERENCE_H
#define ANALYSIS_DIFFERENCE_H

#include "analysis/ranking.h"

enum side {
    BEFORE,
    AFTER,
    SIDE_COUNT
};

struct change {
    struct site_names names; /* the name of a thread or a process is its `function` */
    int64_t values[SIDE_COUNT][VALUE_COUNT];
    uint64_t sizes[2]; /* of the change in the ranked value, and in the allocated bytes */
    uint32_t order;    /* breaks ties */
    bool is_noise;     /* sampling alone can explain the change in the ranked value */
};

typedef ARRAY(struct change) change_array;

/* Fills an empty array with the rows that changed, the largest change first. The rankings are
 * finished, and of one grouping. The values before are multiplied by `scales`, unless that is NULL.
 * False if memory runs out. */
bool difference_find(const struct ranking rankings[SIDE_COUNT], const double *scales,
                     change_array *changes);

/* Appends the bytes by which two traces' sites are matched. */
void site_identity_append(struct buffer *out, const struct site_names *names);

/* A function's name without the ending that a compiler gives its copies, such as ".llvm.1234". */
struct span lasting_name(const char *function);

/* Sums of two traces could overflow, so this stops at the limits. */
int64_t change_between(int64_t before, int64_t after);

/* Rounds, and stops at the limits too. */
int64_t scaled(int64_t value, double scale);
void scale_values(int64_t *values, const double *scales);

#endif
