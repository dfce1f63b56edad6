/* The heavy branches of the stacks of some profiles, from the roots down. */
#ifndef ANALYSIS_TREE_H
#define ANALYSIS_TREE_H

#include "analysis/ranking.h"

struct tree_row {
    uint32_t site;            /* holds only the names of a function, a library or a class */
    uint32_t depth;           /* the rows above it on its path */
    uint32_t frames_left_out; /* between it and the row above it on its path */
    bool continues_parent;    /* it is the only branch of that row, and has nearly all its weight */
    int64_t values[VALUE_COUNT]; /* of all the stacks through it */
};

struct tree {
    struct sites *sites;
    enum value ranked;
    int64_t totals[VALUE_COUNT];
    int64_t whole_weight; /* the ranked total, without the stacks that freed more than they took */
    ARRAY(struct tree_row) rows; /* each before its branches, and the heaviest branch first */
    ARRAY(struct tree_stack) stacks;
    ARRAY(struct tree_node) nodes;
};

void tree_init(struct tree *tree, struct sites *sites);
void tree_free(struct tree *tree);

/* The profiles must be of one kind. Like the next, false if memory runs out. */
bool tree_add(struct tree *tree, const struct profile *profile);

/* Makes the rows, from the branches that hold 1% or more. To stay within `most_rows`, it leaves out
 * the middle of each chain, and the lightest branches. */
bool tree_finish(struct tree *tree, size_t most_rows);

#endif
