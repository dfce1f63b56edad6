/* What can be worked out only once a dump's objects, types and fields are all known. Each function
 * returns false if memory runs out. */
#ifndef JAVA_LINKING_H
#define JAVA_LINKING_H

#include "java/graph.h"

/* Links types to their superclasses, gives objects their types' sizes, marks soft and weak
 * references, clears those to missing objects, and finds the native memory that objects own. */
bool java_link(struct java_graph *graph);

/* For a dump that was cut off, and so lost roots and holders: makes roots of unknown type until
 * every object is reachable, first of the objects that nothing holds. */
bool java_root_orphans(struct java_graph *graph);

#endif
