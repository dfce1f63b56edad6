/* A JSON document as a tree of t2p_value, for a caller of the library to walk. */
#ifndef OUTPUT_VALUE_TREE_H
#define OUTPUT_VALUE_TREE_H

#include "base/arena.h"
#include "base/array.h"

/* Zeroed, it is empty. */
struct value_tree {
    struct arena memory;
    ARRAY(struct t2p_value)
    open; /* the containers not yet ended, each followed by its items; then the root */
    index_array starts; /* where each of those containers is */
};

void value_tree_free(struct value_tree *tree);

/* The key and the text are copied. Like the others, false if memory runs out. */
bool value_tree_add(struct value_tree *tree, const char *key, struct span text, int64_t integer,
                    double real);
bool value_tree_begin(struct value_tree *tree, const char *key);
bool value_tree_end(struct value_tree *tree);

#endif
