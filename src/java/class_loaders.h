/* An object keeps its class alive, and a class its loader. Perfetto's rules count neither as a
 * reference, so a loader that has leaked through an instance would pass for garbage, with all its
 * classes and their statics. Only such a loader gets these references. */
#ifndef JAVA_CLASS_LOADERS_H
#define JAVA_CLASS_LOADERS_H

#include "java/graph.h"

#define JAVA_CLASS_FIELD "<class>"
#define JAVA_LOADER_FIELD "<loader>"

/* The objects behind a type. Each is NO_INDEX if the dump has none. */
struct java_origin {
    uint32_t class_object;
    uint32_t loader;
};

/* `origins` has an entry for each type of the linked graph. False if memory runs out. */
bool java_link_lost_loaders(struct java_graph *graph, const struct java_origin *origins);

#endif
