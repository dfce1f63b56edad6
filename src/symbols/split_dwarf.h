/* With -gsplit-dwarf a library keeps only a skeleton of each unit, with its lines and addresses.
 * The entries, which tell the inlined calls, are in a .dwo file, in the object file, or in a .dwp
 * package. */
#ifndef SYMBOLS_SPLIT_DWARF_H
#define SYMBOLS_SPLIT_DWARF_H

#include "symbols/dwp.h"
#include "symbols/side_files.h"

/* What the units of one library share. Set the first four members, and zero the rest. */
struct split_dwarf {
    Elf *elf;
    const char *path; /* of `elf` */
    const struct dwarf_sections *sections;
    const struct side_files *side_files;
    struct dwp package;
    struct buffer package_problem; /* of the one that is named after the library; can be empty */
};

/* Zeroed, it is closed. */
struct split_unit {
    Dwarf_Die root; /* its `addr` is NULL if the unit was not found */
    struct dwarf_view view;
    struct binary file;
    struct arena memory;
    const char *problem; /* why it was not found */
};

/* False if the unit is no skeleton. */
bool split_dwarf_id(Dwarf_Die *root, uint64_t *id);

/* Opens the package that holds most of these units, if any does. False if memory runs out. */
bool split_dwarf_find_package(struct split_dwarf *split, const uint64_t *ids, size_t count);

void split_dwarf_free(struct split_dwarf *split);

/* Thread-safe. False if memory runs out; close the unit even then. */
bool split_unit_open(struct split_unit *unit, const struct split_dwarf *split, Dwarf_Die *skeleton);

void split_unit_close(struct split_unit *unit);

#endif
