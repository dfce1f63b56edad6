/* The heavy branches of the stacks of some profiles: from the roots down, or up from a function. In
 * a difference, a branch weighs as much as all the changes in it, up or down. */
#ifndef ANALYSIS_TREE_H
#define ANALYSIS_TREE_H

#include "analysis/tree_paths.h"

struct tree_row {
    struct site_names names;  /* of a function, a library or a class */
    uint32_t depth;           /* the rows above it on its path */
    uint32_t frames_left_out; /* between it and the row above it on its path */
    bool continues_parent;    /* it is the only branch of that row, and has nearly all its weight */
    int64_t values[SIDE_COUNT][VALUE_COUNT]; /* of all the stacks through it */
};

struct tree {
    ARRAY(struct tree_row) rows; /* each before its branches, and the heaviest branch first */
    bool has_stacks;             /* some stack was added to it, however light */

    /* These last until it is finished. */
    struct tree_paths paths;
    struct string_pool distinct_paths;
    ARRAY(struct tree_stack) stacks; /* by distinct path */
    ARRAY(struct tree_node) nodes;
    struct table java_nodes; /* node i + 1 by its parent and label */
    int64_t whole_weight;
};

void tree_init(struct tree *tree, struct tree_shape shape);
void tree_free(struct tree *tree);

/* The profiles must be of one kind. Like the next, false if memory runs out. */
bool tree_add(struct tree *tree, enum side side, struct sites *sites,
              const struct profile *profile);

/* Makes the rows, from the branches that hold 1% or more of the `ranked` value. To stay within
 * `most_rows`, it leaves out the middle of each chain, and the lightest branches. The values before
 * are first multiplied by `scales`, unless that is NULL. */
bool tree_finish(struct tree *tree, enum value ranked, const double *scales, size_t most_rows);

#endif
