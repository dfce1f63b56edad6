/* dwz moves the debug data that several files share into a supplementary file, which
 * .gnu_debugaltlink or DWARF 5's .debug_sup names. libdw knows only the first, would look for it
 * only on this system, and would take any build that it found there. */
#ifndef SYMBOLS_SUPPLEMENT_H
#define SYMBOLS_SUPPLEMENT_H

#include "symbols/binary.h"
#include "symbols/dwarf_view.h"
#include "symbols/side_files.h"

/* Zeroed, it is closed. */
struct supplement {
    struct binary file;
    struct arena memory;
    struct dwarf_sections sections; /* empty if none is needed, or if there is a problem */
    const char *problem;            /* or NULL */
};

/* Opens the supplement of the file `elf` at `path`. False if memory runs out. */
bool supplement_open(struct supplement *supplement, Elf *elf, const char *path,
                     const struct side_files *side_files);

void supplement_close(struct supplement *supplement);

#endif
