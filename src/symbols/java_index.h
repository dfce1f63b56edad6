/* A table's Java frames, classes and fields by their obfuscated names, so that a map can be applied
 * as it is read. */
#ifndef SYMBOLS_JAVA_INDEX_H
#define SYMBOLS_JAVA_INDEX_H

#include "symbols/frame_table.h"

/* Lists of the frames, classes or fields that share a name. */
struct name_lists {
    struct table heads;
    uint32_t *next; /* by item; NO_INDEX ends a list */
};

struct java_index {
    struct name_lists frames;          /* by "class.method" */
    struct name_lists frames_by_owner; /* by their class alone */
    struct name_lists classes;         /* by element class */
    struct name_lists fields;          /* by the class that declares them */
};

/* False if memory runs out; free the index even then. */
bool java_index_init(struct java_index *index, const struct frame_table *table);
void java_index_free(struct java_index *index);

/* NO_INDEX if nothing has the name. */
uint32_t name_lists_first(const struct name_lists *lists, struct span name);

/* The "a.b" of "java.lang.Class<a.b[][]>". */
struct span element_class(const char *name);

/* The "a.b" of "a.b.method". Empty if there is no dot. */
struct span java_owner_of(const char *method_name);

#endif
