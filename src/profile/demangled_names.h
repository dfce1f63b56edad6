/* Demangles each distinct name of a frame table once, on all cores. */
#ifndef PROFILE_DEMANGLED_NAMES_H
#define PROFILE_DEMANGLED_NAMES_H

#include "base/workers.h"
#include "profile/dictionary.h"
#include "symbols/frame_table.h"

/* All names are indexes into the dictionary. Zeroed, it is empty. */
struct demangled_names {
    index_array linkage_names; /* of each frame's lines, or its own if it has none */
    index_array first_names;   /* by frame: where its linkage names start */
    uint32_t *plain_names;     /* by linkage name */
};

/* Adds both forms of each name to the dictionary. */
bool demangled_names_build(struct demangled_names *names, struct dictionary *dictionary,
                           const struct frame_table *frames, struct workers *workers,
                           struct error *error);

void demangled_names_free(struct demangled_names *names);

static inline const uint32_t *demangled_names_of_frame(const struct demangled_names *names,
                                                       size_t frame)
{
    return &names->linkage_names.items[names->first_names.items[frame]];
}

#endif
