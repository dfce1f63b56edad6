/* The object graph of one Java dump, loaded from the store and given the trace's names. It can be
 * large, so hold one at a time. */
#ifndef PROFILE_JAVA_HEAP_H
#define PROFILE_JAVA_HEAP_H

#include "java/dominators.h"
#include "java/paths.h"
#include "profile/profile.h"
#include "store/java_graphs.h"

/* Its names are the trace's, so they outlive it. */
struct java_heap {
    const struct trace *trace;
    struct java_graph graph;
    struct java_graph_rows rows;
    struct java_dominators dominators; /* these two are empty until they are asked for */
    struct java_paths paths;
};

#define JAVA_NO_OBJECTS_MESSAGE                                                                   \
    "the input has a Java heap's tree but not its objects, which pprof and databases of version " \
    "1 "                                                                                          \
    "never stored, so it cannot tell what is retained or why; use the trace, or export it again"

/* False for a pprof profile or a database of version 1, which has only the trees. */
static inline bool java_heaps_are_stored(const struct trace *trace)
{
    return store_row_count(trace->store, STORE_JAVA_GRAPHS) > 0;
}

/* Fails if the graph is not stored. Free the heap even then. */
bool java_heap_load(struct java_heap *heap, const struct trace *trace, const struct dump *dump,
                    struct error *error);
void java_heap_free(struct java_heap *heap);

/* These do their work once. False if memory runs out. */
bool java_heap_find_dominators(struct java_heap *heap);
bool java_heap_find_paths(struct java_heap *heap);

/* Adds the dominator tree to a profile of this trace, as a node and a sample for each path of
 * classes. What lies under a node is what its objects retain. */
bool java_heap_add_dominator_tree(struct java_heap *heap, struct profile *profile,
                                  struct error *error);

/* Adds one node of a tree whose first node is `first_node` in the profile. */
bool profile_add_java_node(struct profile *profile, uint32_t first_node,
                           const struct java_node *node);

#endif
