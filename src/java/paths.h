/* The best path from a root to each object: the shortest strong one, or else a short one through a
 * soft reference, or else through a weak one. Of equally short paths it is the first, with roots in
 * the dump's order and references in the object's. A JVM's list of the objects that have a
 * finalizer is the last strong path to be tried, since it would hide their real holders. */
#ifndef JAVA_PATHS_H
#define JAVA_PATHS_H

#include "java/graph.h"

enum java_strength {
    JAVA_UNREACHABLE,
    JAVA_HELD_WEAKLY,
    JAVA_HELD_SOFTLY,
    JAVA_HELD_STRONGLY,
};

/* Of a reference that is not null. */
static inline enum java_strength java_strength_of(uint32_t reference)
{
    return reference & JAVA_WEAK   ? JAVA_HELD_WEAKLY
           : reference & JAVA_SOFT ? JAVA_HELD_SOFTLY
                                   : JAVA_HELD_STRONGLY;
}

/* The last step of an object's path. */
struct java_step {
    uint32_t holder;   /* NO_INDEX for a root */
    uint32_t position; /* among the holder's references; for a root, its java_root_type */
};

/* Zeroed, it is empty. */
struct java_paths {
    uint8_t *strengths;      /* by object */
    struct java_step *steps; /* by object, unless it is unreachable */
};

/* False if memory runs out. Free them even then. */
bool java_paths_find(struct java_paths *paths, const struct java_graph *graph);
void java_paths_free(struct java_paths *paths);

#endif
