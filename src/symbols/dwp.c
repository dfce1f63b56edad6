#include "symbols/dwp.h"

#include <dwarf.h>
#include <errno.h>

enum {
    HEADER_BYTES = 16,
    ID_BYTES = 8,
    WORD_BYTES = 4,
    MAX_COLUMNS = 16,
    MAX_PROBES = 1024, /* the table is at most two thirds full, so only damage needs more */
};

static uint32_t word_at(const struct dwp *dwp, const uint8_t *words, size_t index)
{
    return (uint32_t)read_unsigned(words + index * WORD_BYTES, WORD_BYTES, dwp->big_endian);
}

static bool parse_index(struct dwp *dwp, struct span index)
{
    if (index.size < HEADER_BYTES)
        return false;
    dwp->version = word_at(dwp, index.data, 0);
    if (dwp->version != 2)
        dwp->version = (uint32_t)read_unsigned(index.data, 2, dwp->big_endian);
    uint64_t columns = word_at(dwp, index.data, 1), units = word_at(dwp, index.data, 2);
    uint64_t slots = word_at(dwp, index.data, 3);
    if ((dwp->version != 2 && dwp->version != 5) || columns > MAX_COLUMNS ||
        (slots & (slots - 1)) != 0 ||
        slots * (ID_BYTES + WORD_BYTES) + (2 * units + 1) * columns * WORD_BYTES >
            index.size - HEADER_BYTES)
        return false;
    dwp->column_count = (uint32_t)columns;
    dwp->unit_count = (uint32_t)units;
    dwp->slot_count = (uint32_t)slots;
    dwp->ids = index.data + HEADER_BYTES;
    dwp->rows = dwp->ids + slots * ID_BYTES;
    dwp->columns = dwp->rows + slots * WORD_BYTES;
    dwp->offsets = dwp->columns + columns * WORD_BYTES;
    dwp->sizes = dwp->offsets + units * columns * WORD_BYTES;
    return true;
}

bool dwp_open(struct dwp *dwp, const char *path)
{
    *dwp = (struct dwp){0};
    if (!binary_open(&dwp->file, path)) {
        dwp->problem = errno == ENOENT ? NULL : "it cannot be opened";
        return true;
    }
    struct section_reader reader = {.elf = dwp->file.elf, .memory = &dwp->memory};
    struct span index;
    if (!section_read(&reader, binary_section(reader.elf, ".debug_cu_index"), &index))
        return false;
    dwp->big_endian = reader.elf && is_big_endian(reader.elf);
    if (!parse_index(dwp, index))
        dwp->problem = reader.problem ? reader.problem : "it is cut short, or is no DWARF package";
    return true;
}

bool dwp_read_sections(struct dwp *dwp)
{
    struct section_reader reader = {.elf = dwp->file.elf, .memory = &dwp->memory};
    bool ok = dwarf_sections_read(&reader, ".dwo", &dwp->sections);
    dwp->problem = reader.problem;
    return ok;
}

void dwp_close(struct dwp *dwp)
{
    binary_close(&dwp->file);
    arena_free(&dwp->memory);
    *dwp = (struct dwp){0};
}

/* From 1; 0 if the unit is not there. */
static uint32_t find_row(const struct dwp *dwp, uint64_t id)
{
    uint32_t mask = dwp->slot_count - 1;
    uint32_t slot = (uint32_t)id & mask, step = ((uint32_t)(id >> 32) & mask) | 1;
    for (uint32_t i = 0; i < dwp->slot_count && i < MAX_PROBES; i++, slot = (slot + step) & mask) {
        uint32_t row = word_at(dwp, dwp->rows, slot);
        if (row == 0 ||
            read_unsigned(dwp->ids + (size_t)slot * ID_BYTES, ID_BYTES, dwp->big_endian) == id)
            return row <= dwp->unit_count ? row : 0;
    }
    return 0;
}

bool dwp_has_unit(const struct dwp *dwp, uint64_t id)
{
    return find_row(dwp, id) > 0;
}

/* SECTION_COUNT for a section that we do not need. */
static enum dwarf_section section_of_column(const struct dwp *dwp, size_t column)
{
    switch (word_at(dwp, dwp->columns, column)) {
    case DW_SECT_INFO:
        return SECTION_INFO;
    case DW_SECT_ABBREV:
        return SECTION_ABBREV;
    case DW_SECT_STR_OFFSETS:
        return SECTION_STR_OFFSETS;
    case DW_SECT_RNGLISTS:
        return dwp->version == 5 ? SECTION_RNGLISTS : SECTION_COUNT;
    default:
        return SECTION_COUNT;
    }
}

bool dwp_find_unit(const struct dwp *dwp, uint64_t id, struct dwarf_sections *sections)
{
    uint32_t row = find_row(dwp, id);
    *sections = (struct dwarf_sections){.of[SECTION_STR] = dwp->sections.of[SECTION_STR]};
    for (size_t column = 0; row > 0 && column < dwp->column_count; column++) {
        enum dwarf_section kind = section_of_column(dwp, column);
        if (kind == SECTION_COUNT)
            continue;
        size_t cell = (size_t)(row - 1) * dwp->column_count + column;
        uint64_t offset = word_at(dwp, dwp->offsets, cell), size = word_at(dwp, dwp->sizes, cell);
        struct span whole = dwp->sections.of[kind];
        if (size > 0 && offset + size <= whole.size)
            sections->of[kind] = (struct span){whole.data + offset, (size_t)size};
    }
    return row > 0;
}
