/* The references of a Java heap graph that are known by their field's name: the one that a weak
 * reference does not keep alive, and those that lead to an object's native memory. */
#ifndef IMPORT_PERFETTO_JAVA_FIELDS_H
#define IMPORT_PERFETTO_JAVA_FIELDS_H

#include "import/perfetto/java_graph.h"

bool java_fields_add_name(struct java_graph *graph, uint64_t field_id, struct span name);

/* Works out where each type has these fields. Call it once the graph is read, before the rest. */
bool java_fields_locate(struct java_graph *graph);

/* The position among the object's references of one that is not to be followed, or NO_INDEX. */
uint32_t java_fields_weak_reference(const struct java_graph *graph,
                                    const struct java_object *object);

/* Fills a table of java_size with the native memory that each object's cleaners will free. */
bool java_fields_native_sizes(const struct importer *importer, const struct java_graph *graph,
                              struct table *sizes);

#endif
