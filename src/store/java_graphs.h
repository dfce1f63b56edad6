/* Keeps each Java dump's graph in the store, as the bytes of its arrays, so that only the graph
 * in use is in memory. Names stay in the tables of classes and fields, where maps rename them. */
#ifndef STORE_JAVA_GRAPHS_H
#define STORE_JAVA_GRAPHS_H

#include "java/graph.h"
#include "store/store.h"

/* What goes with a graph. Zeroed, it is empty. */
struct java_graph_rows {
    index_array classes; /* the row of each type; NO_INDEX for JAVA_MISSING_TYPE */
    index_array fields;  /* the row of each field */
    bool is_incomplete;
};

void java_graph_rows_free(struct java_graph_rows *rows);

/* `key` is the dump's `records`. */
bool java_graph_save(struct store *store, uint32_t key, const struct java_graph *graph,
                     const struct java_graph_rows *rows, struct error *error);

/* Fills an empty graph but for its names, which are NULL. If none was saved, it stays empty, with
 * no types. Free both even after a failure. */
bool java_graph_load(struct store *store, uint32_t key, struct java_graph *graph,
                     struct java_graph_rows *rows, struct error *error);

#endif
