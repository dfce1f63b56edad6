/* Lays out a pprof file before it is encoded: numbers what the profile uses densely from 1 in file
 * order, as Parca needs, and cuts the file into blocks. */
#ifndef OUTPUT_PPROF_PLAN_H
#define OUTPUT_PPROF_PLAN_H

#include "profile/profile.h"

/* Ids follow the dictionary's order, so that encoding reads it from front to back. */
struct numbering {
    ARRAY(uint8_t) marks; /* by the dictionary's index; all 0 between profiles */
    index_array ids;      /* by the same, and valid only for what is used */
    index_array used;     /* the dictionary's indexes, in order of id */
};

struct short_varint {
    uint8_t bytes[3];
    uint8_t size; /* 0 if the number does not fit */
};

/* The parts of the file, in their order. */
enum pprof_section {
    PPROF_SAMPLES,
    PPROF_MAPPINGS,
    PPROF_LOCATIONS,
    PPROF_FUNCTIONS,
    PPROF_STRINGS,
    PPROF_SECTION_COUNT,
};

struct pprof_block {
    size_t first[PPROF_SECTION_COUNT]; /* entries of each section */
    size_t end[PPROF_SECTION_COUNT];
    size_t most_sample_bytes;
};

/* Zeroed, it is ready. It can be used again, and then costs little for what a profile does not use.
 */
struct pprof_plan {
    struct numbering mappings, locations, functions, strings;
    ARRAY(struct short_varint) encoded_locations; /* beside locations.ids */
    ARRAY(struct pprof_block) blocks;
};

static inline size_t pprof_most_sample_bytes(size_t depth)
{
    enum {
        MOST_BYTES_PER_FRAME = 5,
        MOST_OTHER_BYTES = 128
    };
    return depth * MOST_BYTES_PER_FRAME + MOST_OTHER_BYTES;
}

void pprof_plan_free(struct pprof_plan *plan);

/* False if memory runs out. */
bool pprof_plan_make(struct pprof_plan *plan, const struct profile *profile);

#endif
