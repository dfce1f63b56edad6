/* Reduces a Java heap graph to its tree of shortest paths, and stores that as a dump. */
#ifndef IMPORT_PERFETTO_JAVA_TREE_H
#define IMPORT_PERFETTO_JAVA_TREE_H

#include "import/perfetto/java_graph.h"

bool java_tree_store(struct importer *importer, struct java_graph *graph);

#endif
