/* Reads the objects of a Java heap graph, and turns their ids into ranks. */
#ifndef IMPORT_PERFETTO_JAVA_OBJECTS_H
#define IMPORT_PERFETTO_JAVA_OBJECTS_H

#include "import/perfetto/java_graph.h"

void java_objects_free(struct java_graph *graph);

bool java_objects_add(struct importer *importer, struct java_graph *graph, struct span message);

/* Afterwards the graph's objects, references and roots can be read, by rank. */
bool java_objects_finish(struct importer *importer, struct java_graph *graph);

#endif
