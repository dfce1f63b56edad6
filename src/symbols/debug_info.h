/* Functions, files, lines and inline chains from an ELF file's DWARF. Only libdw's lowest layer is
 * used, which reads local files alone: it is libdwfl that asks debuginfod servers. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "base/workers.h"
#include "symbols/binary.h"
#include "symbols/lookup.h"

/* Zeroed, it is empty. It owns the answers that it gives, which also point into the ELF file. */
struct debug_info {
    struct debug_lane *lanes;
    size_t lane_count;
    struct binary supplement;
    const char *problem;   /* why some or all of the DWARF could not be read, or NULL */
    struct buffer message; /* holds a problem that is not a constant */
};

/* Call before the ELF file is closed. */
void debug_info_free(struct debug_info *info);

/* `path` is where the file is. DWARF that cannot be read is a problem, not a failure. */
bool debug_info_read(struct debug_info *info, Elf *elf, const char *path, struct lookup *lookup,
                     struct workers *workers, struct error *error);

#endif
