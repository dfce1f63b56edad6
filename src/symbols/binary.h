/* An ELF file: which build it is, how it is laid out and how much it can tell. */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include <gelf.h>

#include "base/arena.h"
#include "base/buffer.h"
#include "store/rows.h"

/* From worst to best. */
enum debug_level {
    DEBUG_NO_FILE,
    DEBUG_CUT_SHORT,
    DEBUG_STRIPPED,
    DEBUG_MINI, /* a compressed symbol table in .gnu_debugdata */
    DEBUG_SYMBOL_TABLE,
    DEBUG_DWARF_UNKNOWN_COMPRESSION,
    DEBUG_DWARF_COMPRESSED,
    DEBUG_DWARF,
};

/* Zeroed, it is closed. */
struct binary {
    Elf *elf; /* NULL unless it is an ELF file */
    int descriptor;
    bool has_descriptor;
    struct buffer bytes; /* of one that is held in memory */
    struct arena section_names;
};

/* Opens a file without waiting, even if it is a FIFO. -1, with errno set, on failure. */
int open_for_reading(const char *path);

/* False, with errno set, if the file cannot be opened. */
bool binary_open(struct binary *binary, const char *path);

/* Reads binary->bytes, which may be only the start of a file. */
void binary_open_bytes(struct binary *binary);

void binary_close(struct binary *binary);

/* Empty if it has none. */
struct span binary_build_id(Elf *elf);

/* True for an executable or a shared library, or the debug data of one. */
bool binary_is_linked(Elf *elf);

enum debug_level binary_debug_level(Elf *elf);

/* "" if it has none. */
const char *binary_section_name(Elf *elf, const GElf_Shdr *header);

/* The first section of that name that has contents, or NULL. */
Elf_Scn *binary_section(Elf *elf, const char *name);

/* The size of a section of code, even in a debug-only file that gives it as 0, as Dart's does. */
uint64_t binary_code_size(Elf *elf, const GElf_Shdr *header);

/* Set `elf` and zero the rest. */
struct code_segments {
    Elf *elf;
    int next;
    uint64_t free_offset;
};

/* Steps to the next executable segment, with the offset that it has in the file on the device. */
bool binary_next_code_segment(struct code_segments *segments, GElf_Phdr *segment);

/* What to add to the rel_pc of the mapping's frames to get addresses of this file: 0 unless the
 * device recorded too small a load bias. */
uint64_t binary_address_correction(Elf *elf, const struct mapping *mapping);

#endif
