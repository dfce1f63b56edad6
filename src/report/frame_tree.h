/* A tree of frames, built one stack at a time. A new stack's own frames are added in a row, so most
 * children lie right after their parent, and only the others are hashed. */
#ifndef REPORT_FRAME_TREE_H
#define REPORT_FRAME_TREE_H

#include "report/frames.h"

struct frame_node {
    uint32_t parent;
    uint32_t frame;
};

struct frame_tree {
    ARRAY(struct frame_node) nodes; /* 0 is the root, and a parent comes before its children */
    struct table branches;
};

/* Like every function here, false if memory runs out. Free the tree even then. */
bool frame_tree_init(struct frame_tree *tree);
void frame_tree_free(struct frame_tree *tree);

/* These move `node` down, adding the nodes that are missing. */
bool frame_tree_descend(struct frame_tree *tree, uint32_t frame, uint32_t *node);
bool frame_tree_descend_location(struct frame_tree *tree, struct frame_cache *cache,
                                 uint32_t location, uint32_t *node);

struct stack_walk {
    const uint32_t *next, *end; /* the locations that are left */
    uint32_t *node;
};

enum {
    MOST_WALKS = 64
};

/* The same for whole stacks, and several times faster. The walks are used up. */
bool frame_tree_walk(struct frame_tree *tree, struct frame_cache *cache, struct stack_walk *walks,
                     size_t count);

#endif
