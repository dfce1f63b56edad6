/* A table's Java frames and classes by their obfuscated names, so that a map can stream past. */
#ifndef SYMBOLS_JAVA_INDEX_H
#define SYMBOLS_JAVA_INDEX_H

#include "symbols/frame_table.h"

/* Lists of the frames or the classes that share a name. */
struct name_lists {
    struct table heads;
    uint32_t *next; /* by frame or class; NO_INDEX ends a list */
};

struct java_index {
    struct name_lists frames;   /* by "class.method" */
    struct name_lists classes;  /* by element class */
    struct table frame_classes; /* digests of the class part of each frame's name */
};

/* False if memory runs out; free the index even then. */
bool java_index_init(struct java_index *index, const struct frame_table *table);
void java_index_free(struct java_index *index);

bool java_index_has_frames_of(const struct java_index *index, struct span class_name);

/* NO_INDEX if nothing has the name. */
uint32_t name_lists_first(const struct name_lists *lists, struct span name);

/* The "a.b" of "java.lang.Class<a.b[][]>". */
struct span element_class(const char *name);

#endif
