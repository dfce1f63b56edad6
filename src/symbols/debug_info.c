/* Shares the addresses out among the compilation units, by the units' own ranges since clang
 * writes no .debug_aranges, and reads the units that got any on all cores. */
#include "symbols/debug_info.h"

#include <dwarf.h>

#include "base/text.h"
#include "symbols/debug_unit.h"
#include "symbols/supplement.h"

enum {
    COMPRESSION_ZSTD = 2 /* ELFCOMPRESS_ZSTD, which older headers lack */
};

/* A handle must stay on one thread, so each lane has its own. They share the sections' bytes. */
struct debug_lane {
    Dwarf *dwarf, *supplement;
    struct arena memory;
    bool met_damage, lacked_entries;
};

struct unit {
    Dwarf_Off offset;
    size_t first, count; /* its part of the reader's `claimed` */
};

struct info_reader {
    struct debug_info *info;
    Elf *elf;
    struct unit_job common; /* what the jobs of all units share */
    ARRAY(struct unit) units;
    index_array claimed; /* indexes of addresses, unit by unit */
    bool *is_claimed;
    pthread_mutex_t elf_mutex; /* libelf is not thread-safe, and opening a handle uses it */
};

void debug_info_free(struct debug_info *info)
{
    for (size_t i = 0; i < info->lane_count; i++) {
        dwarf_end(info->lanes[i].dwarf);
        dwarf_end(info->lanes[i].supplement);
        arena_free(&info->lanes[i].memory);
    }
    free(info->lanes);
    binary_close(&info->supplement);
    buffer_free(&info->message);
    *info = (struct debug_info){0};
}

/* What follows ".debug_" or ".zdebug_"; NULL for any other section. */
static const char *debug_section_kind(const char *name)
{
    if (text_starts_with(name, ".debug_") || text_starts_with(name, ".zdebug_"))
        return strchr(name, '_') + 1;
    return NULL;
}

static bool is_needed(const char *kind)
{
    static const char *const needed[] = {"abbrev", "addr",     "info", "line",       "line_str",
                                         "ranges", "rnglists", "str",  "str_offsets"};
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (strcmp(kind, needed[i]) == 0)
            return true;
    return false;
}

static const char *decompress(Elf_Scn *section)
{
    GElf_Chdr compression;
    if (!gelf_getchdr(section, &compression) || elf_compress(section, 0, 0) >= 0)
        return NULL;
    if (compression.ch_type == ELFCOMPRESS_ZLIB)
        return "its compressed debug data is damaged";
    if (compression.ch_type == COMPRESSION_ZSTD)
        return "its debug data is compressed with zstd, which this libdw cannot read; run "
               "objcopy --decompress-debug-sections on it";
    return "its debug data is compressed in a way that libdw does not know";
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
        if (header.sh_addr + header.sh_size > code.end)
            code.end = header.sh_addr + header.sh_size;
    }
    return code;
}

/* libdw would decompress every debug section, and silently go without those that it cannot.
 * Returns the problem, or NULL. */
static const char *prepare_sections(Elf *elf)
{
    const char *problem = NULL;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !problem && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        const char *kind = debug_section_kind(binary_section_name(elf, &header));
        if (kind && is_needed(kind)) {
            problem = decompress(section);
        } else if (kind) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
    return problem;
}

static bool prepare_supplement(struct debug_info *info, Elf *elf, const char *path)
{
    struct supplement_link link = supplement_link_of(elf);
    if (!link.path)
        return true;
    if (!supplement_open(&info->supplement, link, path))
        return false;
    if (info->supplement.elf) {
        info->problem = prepare_sections(info->supplement.elf);
        return true;
    }
    buffer_printf(&info->message,
                  "dwz moved a part of its debug data to %s, which is missing or of another build",
                  link.path);
    info->problem = buffer_text(&info->message);
    return !info->message.failed;
}

static Dwarf *open_lane(struct info_reader *reader, struct debug_lane *lane)
{
    if (!lane->dwarf) {
        pthread_mutex_lock(&reader->elf_mutex);
        Elf *supplement = reader->info->supplement.elf;
        if (supplement)
            lane->supplement = dwarf_begin_elf(supplement, DWARF_C_READ, NULL);
        lane->dwarf = dwarf_begin_elf(reader->elf, DWARF_C_READ, NULL);
        if (lane->dwarf && lane->supplement)
            dwarf_setalt(lane->dwarf, lane->supplement);
        pthread_mutex_unlock(&reader->elf_mutex);
    }
    return lane->dwarf;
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
    return array_append(&reader->units, unit);
}

static bool find_units(struct info_reader *reader)
{
    struct debug_lane *lane = &reader->info->lanes[0];
    Dwarf_CU *unit = NULL;
    Dwarf_Die root;
    uint8_t type;
    int status = open_lane(reader, lane) ? 0 : -1;
    while (status == 0 &&
           (status = dwarf_get_units(lane->dwarf, unit, &unit, NULL, &type, &root, NULL)) == 0)
        if ((type == DW_UT_compile || type == DW_UT_skeleton) && !claim_addresses(reader, &root))
            return false;
    lane->met_damage = status < 0;
    return true;
}

/* Call once libdw has opened the file, and so decompressed the .zdebug sections. */
static void find_line_section(struct info_reader *reader)
{
    Elf_Scn *section = binary_section(reader->elf, ".debug_line");
    const Elf_Data *data =
        elf_getdata(section ? section : binary_section(reader->elf, ".zdebug_line"), NULL);
    if (data)
        reader->common.line_section = (struct span){data->d_buf, data->d_size};
    reader->common.big_endian = elf_getident(reader->elf, NULL)[EI_DATA] == ELFDATA2MSB;
}

static bool read_unit(void *context, size_t index, unsigned lane_number, struct error *error)
{
    (void)error;
    struct info_reader *reader = context;
    struct debug_lane *lane = &reader->info->lanes[lane_number];
    const struct unit *unit = &reader->units.items[index];
    struct unit_job job = reader->common;
    job.indexes = reader->claimed.items + unit->first;
    job.count = unit->count;
    job.memory = &lane->memory;
    /* The first lane has found this unit, so another can only lack the memory to. */
    if (!open_lane(reader, lane) || !dwarf_offdie(lane->dwarf, unit->offset, &job.root))
        return false;
    bool ok = debug_unit_read(&job);
    lane->met_damage |= job.met_damage;
    lane->lacked_entries |= job.lacked_entries;
    return ok;
}

static const char *problem_of_lanes(const struct debug_info *info)
{
    const char *problem = NULL;
    for (size_t i = 0; i < info->lane_count; i++) {
        if (info->lanes[i].met_damage)
            return "its debug data is damaged, or too new for this libdw";
        if (info->lanes[i].lacked_entries)
            problem = "inlined calls are missing, as the .dwo files of -gsplit-dwarf are not "
                      "where the compiler put them";
    }
    return problem;
}

bool debug_info_read(struct debug_info *info, Elf *elf, const char *path, struct lookup *lookup,
                     struct workers *workers, struct error *error)
{
    struct info_reader reader = {
        .info = info,
        .elf = elf,
        .common = {.lookup = lookup, .code = code_extent_of(elf)},
        .elf_mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    info->problem = prepare_sections(elf);
    if (!info->problem && !prepare_supplement(info, elf, path))
        return false;
    if (info->problem)
        return true;
    info->lanes = allocate_zeroed(workers->limit, sizeof *info->lanes);
    if (!info->lanes)
        return false;
    info->lane_count = workers->limit;

    reader.is_claimed = allocate_zeroed(lookup->count, sizeof *reader.is_claimed);
    bool ok = reader.is_claimed && find_units(&reader);
    find_line_section(&reader);
    ok = ok && workers_run(workers, reader.units.count, read_unit, &reader, error);
    info->problem = problem_of_lanes(info);
    free(reader.is_claimed);
    free(reader.claimed.items);
    free(reader.units.items);
    return ok;
}
