/* Folds a tree of objects into a tree of classes: objects share a node if their paths from the top
 * have the same labels. That is the profile of a Java heap. */
#ifndef JAVA_CLASS_TREE_H
#define JAVA_CLASS_TREE_H

#include "base/workers.h"
#include "java/dominators.h"

/* A profile spells out each node's whole path, so its size is quadratic in the depth. Objects
 * deeper than this are gathered by class under one frame. */
enum {
    MAX_JAVA_TREE_DEPTH = 4096
};

#define JAVA_FOLDED_FRAME "[deeper objects, folded]"

/* The objects that share one path of labels. A parent comes before its children. */
struct java_node {
    uint32_t parent; /* a position among the nodes, or NO_INDEX */
    uint32_t label;
    int64_t count;
    int64_t size_bytes;
};

struct java_label_key {
    uint32_t type; /* NO_INDEX for JAVA_FOLDED_FRAME */
    enum java_root_type root_type;
    bool is_native; /* the native memory that the objects own */
};

/* The callbacks run on the caller's thread. */
struct java_class_tree {
    bool (*find_label)(void *context, struct java_label_key key, uint32_t *label);
    bool (*add_node)(void *context, const struct java_node *node);
    void *context;
    uint64_t bytes_left; /* a size that is more than this counts as 0 */

    uint64_t folded_objects;
    uint64_t impossible_sizes;
};

/* Folds the dominator tree or, if that is NULL, the tree of shortest paths. */
bool java_class_tree_make(struct java_class_tree *tree, const struct java_graph *graph,
                          const struct java_dominators *dominators, struct workers *workers,
                          struct error *error);

#endif
