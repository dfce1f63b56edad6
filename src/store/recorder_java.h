/* The recorder's part for Java heaps. */
#ifndef STORE_RECORDER_JAVA_H
#define STORE_RECORDER_JAVA_H

#include "java/graph.h"
#include "store/recorder.h"

/* It takes the count, " is" or "s are", and MAX_JAVA_TREE_DEPTH. */
#define JAVA_FOLDED_WARNING                                                                   \
    "%" PRIu64 " Java object%s more than %d references from a root: a profile folds them by " \
    "class under one frame at that depth, with the totals unchanged"

struct java_graph_notes {
    bool is_incomplete; /* the importer's: objects or roots were lost */
    /* The recorder's. */
    uint64_t folded_objects;
    uint64_t impossible_sizes; /* they would overflow the totals, and counted as 0 */
};

/* If not, the graph needs no ids. */
static inline bool recorder_keeps_java_graphs(const struct recorder *recorder)
{
    return store_keeps_java_graphs(recorder->store);
}

/* Records a graph, and its tree of shortest paths as nodes. Record the dump next. */
bool recorder_java_graph(struct recorder *recorder, uint32_t process,
                         const struct java_graph *graph, struct java_graph_notes *notes);

/* The label of a node, for an input that holds the tree and not the graph. */
bool recorder_java_label(struct recorder *recorder, uint32_t process, const char *class_name,
                         enum java_root_type root_type, bool is_native, uint32_t *id);

/* Records a node that stands for no class, such as a message. */
bool recorder_java_marker(struct recorder *recorder, uint32_t process, const char *text);

#endif
