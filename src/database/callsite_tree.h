/* Callstacks as a tree, in which those that start alike share their first callsites. */
#ifndef DATABASE_CALLSITE_TREE_H
#define DATABASE_CALLSITE_TREE_H

#include "database/filtered_rows.h"

struct callsite {
    uint32_t parent; /* an earlier callsite, or NO_INDEX */
    uint32_t frame;
    uint32_t depth; /* 0 for a root */
};

/* Zeroed, it is empty. */
struct callsite_tree {
    ARRAY(struct callsite) callsites;
    index_array leaves; /* by callstack; NO_INDEX for one that the filters leave out */
};

/* Free the tree even after a failure. */
bool callsite_tree_build(struct callsite_tree *tree, const struct filtered_rows *filtered,
                         struct error *error);
void callsite_tree_free(struct callsite_tree *tree);

#endif
