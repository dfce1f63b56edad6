/* Lays out a pprof file before it is encoded: numbers what the profile uses densely from 1 in file
 * order, as Parca needs, and cuts the file into blocks.
 *
 * Things are numbered as the samples first use them. A heap's next dump only appends samples, so
 * its plan goes on from the last one, and the dictionary's full blocks stay as they were. The
 * result is the same as that of a fresh plan. */
#ifndef OUTPUT_PPROF_PLAN_H
#define OUTPUT_PPROF_PLAN_H

#include "output/blocks.h"
#include "profile/profile.h"

struct numbering {
    index_array ids;  /* by the dictionary's index; 0 for what is not used */
    index_array used; /* the dictionary's indexes, in order of id */
};

enum {
    MOST_SHORT_VARINT = (1 << 21) - 1
};

struct short_varint {
    uint8_t bytes[3];
    uint8_t size;
};

/* The parts of the file, in their order within a block. */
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
    struct packed_block *kept; /* NULL if the next profile cannot use it */
};

/* The entries of one section that fill a block. */
struct full_block {
    size_t end;
    size_t most_sample_bytes;
    struct packed_block packed;
};

struct section_plan {
    ARRAY(struct full_block) full_blocks;
    size_t entry_count;
    /* Of the entries after the last full block. */
    size_t guessed_bytes;
    size_t most_sample_bytes;
};

/* Zeroed, it is ready. It serves the profiles of one trace. */
struct pprof_plan {
    struct numbering mappings, locations, functions, strings;
    ARRAY(struct short_varint) encoded_locations; /* beside locations.ids, if they all fit */
    struct section_plan sections[PPROF_SECTION_COUNT];
    index_array callstacks; /* of the samples so far, if the plan can go on from them */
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

/* For a loop that has come to this place of a section. Entries are numbered in another order than
 * the dictionary's, so the processor cannot foresee which come next. */
static inline __attribute__((always_inline)) void
pprof_prefetch_entries(const struct pprof_plan *plan, const struct dictionary *dictionary,
                       enum pprof_section section, size_t place)
{
    const size_t ahead = 12;
    const index_array *used = section == PPROF_LOCATIONS   ? &plan->locations.used
                              : section == PPROF_FUNCTIONS ? &plan->functions.used
                                                           : &plan->strings.used;
    if (place + 2 * ahead >= used->count)
        return;
    uint32_t near = used->items[place + ahead], far = used->items[place + 2 * ahead];
    if (section == PPROF_LOCATIONS) {
        __builtin_prefetch(&dictionary->locations.items[far]);
        __builtin_prefetch(dictionary_lines(dictionary, &dictionary->locations.items[near]));
    } else if (section == PPROF_FUNCTIONS) {
        __builtin_prefetch(dictionary_function(dictionary, far));
    } else {
        __builtin_prefetch(table_at(&dictionary->strings.entries, far));
        __builtin_prefetch(dictionary_text(dictionary, near));
    }
}

void pprof_plan_free(struct pprof_plan *plan);

/* False if memory runs out. */
bool pprof_plan_make(struct pprof_plan *plan, const struct profile *profile);

#endif
