/* Turns stacks into the paths that a tree shows: sequences of labels, where a label stands for a
 * function's names, in whichever trace. */
#ifndef ANALYSIS_TREE_PATHS_H
#define ANALYSIS_TREE_PATHS_H

#include "analysis/difference.h"

struct tree_shape {
    bool is_difference;      /* of two sides; a plain tree has only AFTER */
    bool hides_runtime;      /* and what --skip matches, but not the kernel */
    struct pattern *callers; /* go up from the innermost function that matches; may be NULL */
};

/* Set the shape and zero the rest. Every function is false if memory runs out. */
struct tree_paths {
    struct tree_shape shape;
    ARRAY(struct site_names) labels;
    struct string_pool identities; /* by label */
    struct label_cache {
        struct sites *sites;
        uint32_t *of_location; /* 2 plus a label, 1 if it is hidden, or 0 until it is asked for */
        uint32_t *of_line;     /* the same */
        uint8_t *matches;      /* by function: 2 if `callers` matches, 1 if not, or 0 */
    } caches[SIDE_COUNT];
    struct buffer identity;
    index_array path; /* the last one that was made */
};

void tree_paths_free(struct tree_paths *paths);

/* Call it before a side's first path. */
bool tree_paths_use(struct tree_paths *paths, enum side side, struct sites *sites);

/* The label of a location; NO_INDEX if it is hidden. */
bool tree_paths_label(struct tree_paths *paths, enum side side, uint32_t location, uint32_t *label);

/* Whether `callers` matches one of the location's functions. */
bool tree_paths_match(struct tree_paths *paths, enum side side, uint32_t location);

/* Makes `path`, in which recursion and a run of unnamed frames are one label. It is empty if the
 * stack has no function that `callers` matches, or nothing but hidden frames. */
bool tree_paths_make(struct tree_paths *paths, enum side side, struct stack stack);

#endif
