/* Decides what diff compares with what. */
#ifndef CLI_COMPARISON_H
#define CLI_COMPARISON_H

#include "analysis/difference.h"
#include "analysis/groups.h"
#include "cli/answer.h"

struct compared_side {
    struct source *source;
    struct selection selection;
    struct builder builder;
    group_array groups;
};

struct group_pair {
    const struct group *groups[SIDE_COUNT];
};

/* Zeroed, it is empty. It must not move once it is made. */
struct comparison {
    struct compared_side sides[SIDE_COUNT];
    ARRAY(struct group_pair) pairs; /* at least one */
};

/* Reads the call's one or two traces. Free the comparison even after a failure, and before the
 * answer is finished. */
bool comparison_make(struct comparison *comparison, struct answer *answer,
                     const struct t2p_options *options);
void comparison_free(struct comparison *comparison);

#endif
