/* Finds the libraries whose frames still have no names. */
#ifndef PROFILE_UNNAMED_H
#define PROFILE_UNNAMED_H

#include "profile/selection.h"

struct unnamed_library {
    const char *path;
    const char *build_id;
    const char *problem; /* why it has no names; "" if no symbols were looked for */
    /* The part of the allocated bytes, or of the perf samples, whose stacks pass through one of its
     * unnamed frames, from 0 to 1. If the selection has both, the larger. */
    double share;
    bool is_anonymous;
};

typedef ARRAY(struct unnamed_library) unnamed_array;

/* Whether a mapping, by its path or its short name, is memory that no file holds. No symbol file
 * can name its frames: they are code that was made at run time, or the unwinder's mistakes. */
bool mapping_is_anonymous(const char *path);

/* Fills an empty array, the largest share first. */
bool unnamed_libraries_find(const struct selection *selection, unnamed_array *libraries,
                            struct error *error);

/* Adds a warning for each of the largest few that are not anonymous. */
bool unnamed_libraries_warn(const struct selection *selection, struct warnings *warnings,
                            struct error *error);

#endif
