/* Demangles each distinct name of a frame table once, on all cores. */
#ifndef PROFILE_DEMANGLED_NAMES_H
#define PROFILE_DEMANGLED_NAMES_H

#include "base/workers.h"
#include "profile/dictionary.h"
#include "symbols/frame_table.h"

/* For the dictionary's index of each linkage name, its index of the demangled name. */
struct demangled_names {
    uint32_t *items;
};

/* Adds both forms of each name to the dictionary. Free `items` even after a failure. */
bool demangled_names_build(struct demangled_names *names, struct dictionary *dictionary,
                           const struct frame_table *frames, struct workers *workers,
                           struct error *error);

#endif
