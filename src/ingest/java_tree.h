/* Reduces a Java heap graph to its tree of shortest paths, and stores that as a dump. */
#ifndef INGEST_JAVA_TREE_H
#define INGEST_JAVA_TREE_H

#include "ingest/java_graph.h"

bool java_tree_store(struct ingest *ingest, struct java_graph *graph);

#endif
