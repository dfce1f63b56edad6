/* Prunes the nodes that tree.c grew to the rows that fit. */
#ifndef ANALYSIS_TREE_ROWS_H
#define ANALYSIS_TREE_ROWS_H

#include "analysis/tree.h"

struct tree_amounts {
    int64_t weight;
    int64_t values[SIDE_COUNT][VALUE_COUNT];
};

/* Node 0 stands above the roots. A parent comes before its children. */
struct tree_node {
    uint32_t label;
    uint32_t parent;
    uint32_t first_child;  /* the heaviest, or 0 */
    uint32_t next_sibling; /* or 0 */
    size_t first_stack, stack_count;
    struct tree_amounts amounts;
};

/* A lighter node is never shown. */
static inline int64_t tree_least_weight(const struct tree *tree)
{
    return tree->whole_weight < 100 ? 1 : tree->whole_weight / 100;
}

/* False if memory runs out. */
bool tree_rows_make(struct tree *tree, size_t most_rows);

#endif
