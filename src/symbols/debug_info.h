/* Functions, files, lines and inline chains from an ELF file's DWARF. Only libdw's lowest layer is
 * used, which reads local files alone: it is libdwfl that asks debuginfod servers. */
#ifndef SYMBOLS_DEBUG_INFO_H
#define SYMBOLS_DEBUG_INFO_H

#include "base/workers.h"
#include "symbols/lookup.h"
#include "symbols/supplement.h"

/* Zeroed, it is empty. It owns the results that it gives, which also point into the ELF file. */
struct debug_info {
    struct debug_lane *lanes;
    size_t lane_count;
    struct arena memory; /* of decompressed sections */
    struct supplement supplement;
    const char *problem; /* why some or all of the DWARF could not be read, or NULL */
};

/* Call before the ELF file is closed. */
void debug_info_free(struct debug_info *info);

/* `path` is where the file is. DWARF that cannot be read is a problem, not a failure. */
bool debug_info_read(struct debug_info *info, Elf *elf, const char *path,
                     const struct side_files *side_files, struct lookup *lookup,
                     struct workers *workers, struct error *error);

#endif
