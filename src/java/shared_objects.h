/* Finds, in one quick pass, most of the objects that no other object dominates. Two paths from
 * different roots that meet only in an object prove that. Such an object can count as a root
 * without changing any dominator, and that cuts the graph into pieces that fit in the cache. */
#ifndef JAVA_SHARED_OBJECTS_H
#define JAVA_SHARED_OBJECTS_H

#include "java/graph.h"

/* The bit of a mark that says that the object is a root, or can count as one. */
enum {
    JAVA_UNDOMINATED = 0x80
};

/* A mark for each object, for the caller to free. `queue` is scratch space for an index for each
 * object and one more. NULL if memory runs out. */
uint8_t *java_mark_shared_objects(const struct java_graph *graph, uint32_t *queue);

#endif
