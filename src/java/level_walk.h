/* Lists a tree's objects level by level: the tree of shortest paths, or the dominator tree. */
#ifndef JAVA_LEVEL_WALK_H
#define JAVA_LEVEL_WALK_H

#include "java/dominators.h"

struct java_visit {
    uint32_t object; /* NO_INDEX ends a level */
    uint32_t holder; /* its place in the level before; on the first level, a java_root_type */
    uint32_t type;
    uint32_t size; /* as in java_object */
};

typedef ARRAY(struct java_visit) java_visit_array;

struct java_waiting {
    uint32_t item; /* an object, or a place in the dominator tree */
    uint32_t holder;
};

typedef ARRAY(struct java_waiting) java_level;

struct java_level_walk {
    const struct java_graph *graph;
    const struct java_dominators *dominators;
    uint64_t *met; /* a bit for each object; unlike the objects, it fits in the cache */
    java_level level;
    java_level next_level;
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
