/* Shows libdw a set of DWARF sections that lie anywhere in memory. This is how it reads what it
 * could not open itself: sections that we decompressed, and one unit's share of a .dwp file. It
 * also keeps libdw from decompressing sections that we do not need, and from looking for files. */
#ifndef SYMBOLS_DWARF_VIEW_H
#define SYMBOLS_DWARF_VIEW_H

#include <elfutils/libdw.h>

#include "symbols/section.h"

enum dwarf_section {
    SECTION_INFO,
    SECTION_ABBREV,
    SECTION_ADDR,
    SECTION_LINE,
    SECTION_LINE_STR,
    SECTION_RANGES,
    SECTION_RNGLISTS,
    SECTION_STR,
    SECTION_STR_OFFSETS,
    SECTION_COUNT,
};

/* A section that the file lacks is empty. */
struct dwarf_sections {
    struct span of[SECTION_COUNT];
};

/* Reads the sections whose names end in `suffix`, which is "" or ".dwo". False if memory runs
 * out. */
bool dwarf_sections_read(struct section_reader *reader, const char *suffix,
                         struct dwarf_sections *sections);

/* Zeroed, it is closed. A view must stay on one thread; many can share the sections' bytes. */
struct dwarf_view {
    struct view_image *image;
    Elf *elf;
    Dwarf *dwarf; /* NULL if there is neither .debug_info nor .debug_line */
};

/* `model` gives the word size and the byte order. False if memory runs out; close it even then. */
bool dwarf_view_open(struct dwarf_view *view, Elf *model, const struct dwarf_sections *sections);

void dwarf_view_close(struct dwarf_view *view);

/* False if the entry lacks the attribute. */
bool dwarf_read_number(Dwarf_Die *die, unsigned attribute_name, Dwarf_Word *value);

/* NULL if the entry lacks the attribute. */
const char *dwarf_read_string(Dwarf_Die *die, unsigned attribute_name);

#endif
