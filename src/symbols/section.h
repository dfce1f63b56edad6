/* The contents of an ELF section, however it is compressed. */
#ifndef SYMBOLS_SECTION_H
#define SYMBOLS_SECTION_H

#include <gelf.h>

#include "base/arena.h"

/* Set `elf` and `memory`, and zero the rest. */
struct section_reader {
    Elf *elf;
    struct arena *memory; /* for what libelf cannot decompress itself */
    const char *problem;  /* why a section could not be read, or NULL */
};

/* The bytes are in the file's byte order, and last as long as the file and the memory. They are
 * empty if `section` is NULL or cannot be read. False if memory runs out. */
bool section_read(struct section_reader *reader, Elf_Scn *section, struct span *bytes);

/* Lets libelf read the names of the sections even if they are compressed with zstd. If that fails,
 * the sections have no names. */
void section_unpack_names(Elf *elf, struct arena *memory);

/* Gives libelf other contents for a section. False if `data` is NULL. */
bool section_point_at(Elf_Data *data, struct span bytes);

/* Whether the section is compressed in a way that section_read does not know. */
bool section_has_unknown_compression(Elf_Scn *section);

bool is_big_endian(Elf *elf);

/* A number of up to 8 bytes. */
static inline uint64_t read_unsigned(const uint8_t *bytes, size_t size, bool big_endian)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static inline void write_unsigned(uint8_t *bytes, size_t size, bool big_endian, uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

#endif
