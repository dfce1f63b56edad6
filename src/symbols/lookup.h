/* The addresses wanted from one file of symbols, and what the file says of them. Each format is
 * read once from end to end, and keeps only what concerns these addresses. */
#ifndef SYMBOLS_LOOKUP_H
#define SYMBOLS_LOOKUP_H

#include "base/radix_sort.h"
#include "symbols/frame_table.h"

struct address_lines {
    struct source_line *lines; /* innermost inlined function first */
    uint32_t count;
    bool is_guess; /* it does not replace a name that the device recorded */
};

/* Zeroed, it is empty. Add frames, prepare it, have a reader fill it in, then apply it. */
struct lookup {
    keyed_index_array frames; /* keyed by address */
    uint64_t *addresses;      /* rising, with no repeats */
    struct address_lines *results;
    size_t count;
    struct arena memory; /* for the results */
};

void lookup_free(struct lookup *lookup);

bool lookup_add(struct lookup *lookup, uint32_t frame, uint64_t address);
bool lookup_prepare(struct lookup *lookup);

/* The index of the first address that is at least `address`; `count` if there is none. */
size_t lookup_first_from(const struct lookup *lookup, uint64_t address);

/* Gives an address `count` lines that are yet to be filled in. NULL if memory runs out. */
struct source_line *lookup_new_lines(struct lookup *lookup, size_t index, size_t count);

/* Names the function that an address is in, keeping any lines that were inlined into it. */
bool lookup_set_function(struct lookup *lookup, size_t index, const char *name);

/* Copies the results to the frames. */
bool lookup_apply(const struct lookup *lookup, struct frame_table *table);

#endif
