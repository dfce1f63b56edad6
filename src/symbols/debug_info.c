/* Shares the addresses out among the compilation units, by the units' own ranges since clang
 * writes no .debug_aranges, and reads the units that got any on all cores. */
#include "symbols/debug_info.h"

#include <dwarf.h>

#include "symbols/debug_unit.h"

/* What one thread reads with. */
struct debug_lane {
    struct dwarf_view view, supplement;
    struct arena memory;
};

struct unit {
    Dwarf_Off offset;
    size_t first, count; /* its part of the reader's `claimed` */
    bool met_damage;
    const char *split_problem;
};

struct info_reader {
    struct debug_info *info;
    struct dwarf_sections sections;
    struct split_dwarf split;
    struct unit_job common; /* what the jobs of all units share */
    ARRAY(struct unit) units;
    ARRAY(uint64_t) split_ids; /* of the units that are skeletons */
    index_array claimed;       /* indexes of addresses, unit by unit */
    bool *is_claimed;
    bool met_damage;
};

void debug_info_free(struct debug_info *info)
{
    for (size_t i = 0; i < info->lane_count; i++) {
        dwarf_view_close(&info->lanes[i].view);
        dwarf_view_close(&info->lanes[i].supplement);
        arena_free(&info->lanes[i].memory);
    }
    free(info->lanes);
    arena_free(&info->memory);
    supplement_close(&info->supplement);
    *info = (struct debug_info){0};
}

static struct code_extent code_extent_of(Elf *elf)
{
    struct code_extent code = {UINT64_MAX, 0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR))
            continue;
        if (header.sh_addr < code.start)
            code.start = header.sh_addr;
        uint64_t end = header.sh_addr + binary_code_size(elf, &header);
        if (end > code.end)
            code.end = end;
    }
    return code;
}

static bool open_lane(const struct info_reader *reader, struct debug_lane *lane)
{
    if (lane->view.elf)
        return true;
    Elf *elf = reader->common.elf;
    struct dwarf_sections shared = reader->info->supplement.sections;
    /* A supplement can hold nothing but strings, and libdw opens no such file. */
    if (shared.of[SECTION_INFO].size == 0)
        shared.of[SECTION_LINE] = shared.of[SECTION_STR];
    if (!dwarf_view_open(&lane->view, elf, &reader->sections) ||
        !dwarf_view_open(&lane->supplement, elf, &shared))
        return false;
    if (lane->view.dwarf && lane->supplement.dwarf)
        dwarf_setalt(lane->view.dwarf, lane->supplement.dwarf);
    return true;
}

static int compare_indexes(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static bool claim_addresses(struct info_reader *reader, Dwarf_Die *root)
{
    const struct lookup *lookup = reader->common.lookup;
    struct unit unit = {.offset = dwarf_dieoffset(root), .first = reader->claimed.count};
    struct live_ranges ranges = {.die = root, .code = reader->common.code};
    while (next_live_range(&ranges)) {
        for (size_t i = lookup_first_from(lookup, ranges.start);
             i < lookup->count && lookup->addresses[i] < ranges.end; i++) {
            if (!reader->is_claimed[i] && !array_append(&reader->claimed, (uint32_t)i))
                return false;
            reader->is_claimed[i] = true;
        }
    }
    unit.count = reader->claimed.count - unit.first;
    if (unit.count == 0)
        return true;
    qsort(reader->claimed.items + unit.first, unit.count, sizeof(uint32_t), compare_indexes);
    uint64_t id;
    return array_append(&reader->units, unit) &&
           (!split_dwarf_id(root, &id) || array_append(&reader->split_ids, id));
}

static bool find_units(struct info_reader *reader)
{
    struct debug_lane *lane = &reader->info->lanes[0];
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    uint8_t type;
    if (!open_lane(reader, lane))
        return false;
    int status;
    while ((status = dwarf_get_units(lane->view.dwarf, unit, &unit, NULL, &type, &root, NULL)) == 0)
        if ((type == DW_UT_compile || type == DW_UT_skeleton || type == DW_UT_split_compile) &&
            !claim_addresses(reader, &root))
            return false;
    reader->met_damage = status < 0;
    return true;
}

static bool read_unit(void *context, size_t index, unsigned lane_number, struct error *error)
{
    (void)error;
    struct info_reader *reader = context;
    struct debug_lane *lane = &reader->info->lanes[lane_number];
    struct unit *unit = &reader->units.items[index];
    struct unit_job job = reader->common;
    job.indexes = reader->claimed.items + unit->first;
    job.count = unit->count;
    job.memory = &lane->memory;
    /* The first lane has found this unit, so another can only lack the memory to. */
    if (!open_lane(reader, lane) || !dwarf_offdie(lane->view.dwarf, unit->offset, &job.root))
        return false;
    bool ok = debug_unit_read(&job);
    unit->met_damage = job.met_damage;
    unit->split_problem = job.split_problem;
    return ok;
}

static const char *first_problem(const struct info_reader *reader)
{
    bool met_damage = reader->met_damage;
    const char *problem = reader->info->supplement.problem;
    for (size_t i = 0; i < reader->units.count; i++) {
        met_damage |= reader->units.items[i].met_damage;
        if (!problem)
            problem = reader->units.items[i].split_problem;
    }
    return met_damage ? "its debug data is damaged, or too new for this libdw" : problem;
}

bool debug_info_read(struct debug_info *info, Elf *elf, const char *path,
                     const struct side_files *side_files, struct lookup *lookup,
                     struct workers *workers, struct error *error)
{
    struct info_reader reader = {
        .info = info,
        .split = {.elf = elf, .path = path, .sections = &reader.sections, .side_files = side_files},
        .common = {.lookup = lookup,
                   .code = code_extent_of(elf),
                   .elf = elf,
                   .sections = &reader.sections,
                   .split = &reader.split},
    };
    struct section_reader sections = {.elf = elf, .memory = &info->memory};
    if (!dwarf_sections_read(&sections, "", &reader.sections))
        return false;
    info->problem = sections.problem;
    if (info->problem)
        return true;
    info->lanes = allocate_zeroed(workers->limit, sizeof *info->lanes);
    if (!info->lanes)
        return false;
    info->lane_count = workers->limit;

    reader.is_claimed = allocate_zeroed(lookup->count, sizeof *reader.is_claimed);
    bool ok =
        reader.is_claimed && supplement_open(&info->supplement, elf, path, side_files) &&
        find_units(&reader) &&
        split_dwarf_find_package(&reader.split, reader.split_ids.items, reader.split_ids.count) &&
        workers_run(workers, reader.units.count, read_unit, &reader, error);
    info->problem = first_problem(&reader);
    split_dwarf_free(&reader.split);
    free(reader.split_ids.items);
    free(reader.is_claimed);
    free(reader.claimed.items);
    free(reader.units.items);
    return ok;
}
