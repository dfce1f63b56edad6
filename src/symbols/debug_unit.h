/* Looks up the addresses that lie in one DWARF compilation unit, in one walk over its entries. */
#ifndef SYMBOLS_DEBUG_UNIT_H
#define SYMBOLS_DEBUG_UNIT_H

#include "symbols/lookup.h"
#include "symbols/split_dwarf.h"

/* From the first executable section of a file to the end of its last. */
struct code_extent {
    uint64_t start, end;
};

/* Steps through the ranges of an entry. Set the first three members, and zero the rest. */
struct live_ranges {
    Dwarf_Die *die;
    struct code_extent code;
    Dwarf_Addr unit_base;  /* of a split unit, which libdw does not know; else 0 */
    Dwarf_Addr start, end; /* of the current range */
    Dwarf_Addr base;
    ptrdiff_t position;
};

/* Passes over code that the linker discarded. Its debug data stays, moved to address 0 or another
 * that holds no code, and from there a long function can reach into live ones. */
bool next_live_range(struct live_ranges *ranges);

struct unit_job {
    Dwarf_Die root;
    struct code_extent code;
    Elf *elf;
    const struct dwarf_sections *sections;
    const struct split_dwarf *split;
    struct lookup *lookup;   /* only the results at `indexes` are written */
    const uint32_t *indexes; /* rising */
    size_t count;
    struct arena *memory; /* for the results */
    bool met_damage;
    const char *split_problem; /* why its split entries could not be read, or NULL */
};

/* False if memory runs out. */
bool debug_unit_read(struct unit_job *job);

#endif
