/* perf and pprof place a frame by its offset in the mapped file, and symbols go by addresses. */
#ifndef SYMBOLS_FILE_OFFSETS_H
#define SYMBOLS_FILE_OFFSETS_H

#include <gelf.h>

#include "store/rows.h"

/* Such a mapping's exact_offset is the address that the kernel's first byte had. */
static inline bool mapping_is_perf_kernel(const struct mapping *mapping)
{
    return strcmp(mapping->path, "[kernel.kallsyms]") == 0 && mapping->exact_offset != 0;
}

/* The address in an ELF file of a frame whose mapping has_file_offsets, or is perf's kernel. */
uint64_t file_offset_to_address(Elf *elf, const struct mapping *mapping, uint64_t rel_pc);

/* Where the functions of a Breakpad file end; 0 if it cannot be read. */
uint64_t breakpad_code_end(const char *path);

/* What to add to the mapping's offsets to get the addresses of a Breakpad file. */
uint64_t file_offset_breakpad_shift(const struct mapping *mapping, uint64_t code_end);

#endif
