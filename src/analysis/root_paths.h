/* Why Java objects are alive: their paths from the roots, with the objects of one path as a group.
 * Paths are the same if they have the same root type, classes and fields. An array's index does not
 * count, nor does how often a step repeats along a linked list or down a tree. */
#ifndef ANALYSIS_ROOT_PATHS_H
#define ANALYSIS_ROOT_PATHS_H

#include "analysis/retention.h"

/* A longer path keeps its start and its end. */
enum {
    PATH_HEAD_STEPS = 8,
    PATH_TAIL_STEPS = 56,
};

/* An object on a path, and the field that leads on from it. The text is the trace's. */
struct path_step {
    struct span class_name; /* for a static field, the class that has it */
    const char *field;      /* NULL for an element of an array, and in the last step */
    bool is_static;
    bool is_array;
    enum java_strength strength; /* of the reference that leads on */
    uint32_t repeats;            /* the most steps that it stands for, in a list or a tree */
    uint32_t steps_left_out;     /* after this one */
};

struct root_path {
    uint32_t set;
    enum java_strength strength;
    enum java_root_type root_type; /* JAVA_NO_ROOT if the objects are unreachable */
    struct class_sizes sizes;      /* only those that are held strongly or softly retain anything */
    uint64_t example_id;           /* the object that retains most */
    struct digest signature;       /* the same for the same path in any dump */
    const struct path_step *steps; /* from the root to the objects themselves */
    size_t step_count;             /* 0 for a path past the limit */
};

/* Zeroed, it is empty. */
struct root_paths {
    ARRAY(struct root_path) paths; /* by set; in a set the strong first, then the largest */
    struct arena steps;
};

void root_paths_free(struct root_paths *paths);

/* Finds the paths of several sets of classes in one pass. `type_sets` has each type's set, or
 * NO_INDEX. Only the first `limit` paths of a set get their steps; 0 is all. Retained sizes are 0
 * unless the heap has its dominators. Like every function here, false if memory runs out. */
bool root_paths_of_types(struct root_paths *paths, struct java_heap *heap,
                         const uint32_t *type_sets, size_t limit);

/* The same, with a set for each name. */
bool root_paths_of_classes(struct root_paths *paths, struct java_heap *heap,
                           const struct string_pool *class_names, size_t limit);

/* The same, with a set for each object. */
bool root_paths_of_objects(struct root_paths *paths, struct java_heap *heap,
                           const holder_array *objects);

/* Appends the path in short, from its last static field on and without packages:
 * "static Bus.listeners → ArrayList.elementData → [] → Screen$1.this$0 → Screen". Not escaped. */
void root_path_append(struct buffer *out, const struct root_path *path);

/* Appends the last field of the path, as in "ArrayList.elementData → []", or else its root. */
void root_path_append_last_field(struct buffer *out, const struct root_path *path);

#endif
