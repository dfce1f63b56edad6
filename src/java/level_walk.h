/* Lists a tree's objects level by level: the tree of shortest paths, or the dominator tree. */
#ifndef JAVA_LEVEL_WALK_H
#define JAVA_LEVEL_WALK_H

#include "java/dominators.h"

/* A level lists the children of the level before, in the order of their parents. */
struct java_visit {
    uint32_t object; /* NO_INDEX ends a level */
    uint32_t type;
    uint32_t size; /* as in java_object */
    uint8_t root_type;
    bool is_first_child;
    bool has_children;
};

typedef ARRAY(struct java_visit) java_visit_array;

struct java_child {
    uint32_t item;   /* an object, or a place in the dominator tree */
    uint32_t parent; /* among the few visits at hand */
};

struct java_level_walk {
    const struct java_graph *graph;
    const struct java_dominators *dominators;
    uint64_t *met;             /* a bit for each object; unlike the objects, it fits in the cache */
    ARRAY(uint8_t) root_types; /* beside the first level; empty afterwards */
    index_array level;         /* items, with the top bit set on a first child */
    index_array next_level;
    ARRAY(struct java_child) children;
    uint32_t place; /* in `level` */
};

/* `dominators` is NULL for shortest paths. Like the next, false if memory runs out. Free the walk
 * even then. */
bool java_level_walk_start(struct java_level_walk *walk, const struct java_graph *graph,
                           const struct java_dominators *dominators);

/* Replaces the visits with about `count` more. There are none at the end. */
bool java_level_walk_next(struct java_level_walk *walk, size_t count, java_visit_array *visits);

void java_level_walk_free(struct java_level_walk *walk);

#endif
