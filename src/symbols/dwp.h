/* A DWARF package: the .dwo files of a whole program in one, with an index. DWARF 5 defines it in
 * section 7.3.5, and GNU's version for DWARF 4 differs only in some numbers. */
#ifndef SYMBOLS_DWP_H
#define SYMBOLS_DWP_H

#include "symbols/binary.h"
#include "symbols/dwarf_view.h"

/* Zeroed, it is closed and holds no unit. Threads can share it once its sections are read. */
struct dwp {
    struct binary file;
    struct arena memory;
    struct dwarf_sections sections;
    const char *problem; /* why it cannot be read, or NULL */

    bool big_endian;
    uint32_t version, column_count, unit_count, slot_count;
    const uint8_t *ids, *rows, *columns, *offsets, *sizes;
};

/* Reads only the index. A file that does not exist has no units and no problem. Each of these two
 * is false if memory runs out. */
bool dwp_open(struct dwp *dwp, const char *path);
bool dwp_read_sections(struct dwp *dwp);

void dwp_close(struct dwp *dwp);

bool dwp_has_unit(const struct dwp *dwp, uint64_t id);

/* Gives the sections as the unit's own .dwo file had them. False if it is not there. */
bool dwp_find_unit(const struct dwp *dwp, uint64_t id, struct dwarf_sections *sections);

#endif
