#include "symbols/split_dwarf.h"

#include <dwarf.h>
#include <errno.h>

#include "base/text.h"
#include "symbols/text_file.h"

bool split_dwarf_id(Dwarf_Die *root, uint64_t *id)
{
    uint8_t type;
    /* libdw takes a DWARF 4 skeleton that has children for a split unit. */
    return dwarf_cu_info(root->cu, NULL, &type, NULL, NULL, id, NULL, NULL) == 0 &&
           (type == DW_UT_skeleton || type == DW_UT_split_compile);
}

struct package_search {
    struct split_dwarf *split;
    const uint64_t *ids;
    size_t count;
    size_t most_found;
};

static bool try_package(struct package_search *search, const char *path, bool is_expected)
{
    struct split_dwarf *split = search->split;
    struct dwp package;
    bool ok = dwp_open(&package, path);
    size_t found = 0;
    for (size_t i = 0; i < search->count; i++)
        found += dwp_has_unit(&package, search->ids[i]);
    if (ok && found > search->most_found)
        ok = dwp_read_sections(&package);

    const char *problem = package.problem;
    if (!problem && package.file.elf && found < search->count)
        problem = found > 0 ? "it lacks some units" : "it is of another build";
    if (problem && (is_expected || found > 0) && split->package_problem.size == 0)
        buffer_printf(&split->package_problem, "%s: %s", path, problem);
    if (found > search->most_found && !package.problem) {
        search->most_found = found;
        dwp_close(&split->package);
        split->package = package;
    } else {
        dwp_close(&package);
    }
    return ok && !split->package_problem.failed;
}

bool split_dwarf_find_package(struct split_dwarf *split, const uint64_t *ids, size_t count)
{
    struct package_search search = {split, ids, count, 0};
    struct buffer beside = {0};
    struct span stem = span_of_text(split->path);
    drop_ending(&stem, ".debug");
    buffer_printf(&beside, "%.*s.dwp", (int)stem.size, split->path);
    bool ok = !beside.failed && (count == 0 || try_package(&search, buffer_text(&beside), true));
    for (size_t i = 0; ok && search.most_found < count && i < split->side_files->paths.count; i++) {
        const char *path = split->side_files->paths.items[i];
        struct span name = span_of_text(path);
        if (drop_ending(&name, ".dwp"))
            ok = try_package(&search, path, false);
    }
    buffer_free(&beside);
    return ok;
}

void split_dwarf_free(struct split_dwarf *split)
{
    dwp_close(&split->package);
    buffer_free(&split->package_problem);
}

struct unit_search {
    struct split_unit *unit;
    const struct split_dwarf *split;
    Dwarf_Die *skeleton;
    uint64_t id;
};

/* The rest of one of the library's sections, from where the skeleton says that its part starts. */
static struct span part_of_library(const struct unit_search *search, enum dwarf_section kind,
                                   unsigned base_attribute)
{
    struct span whole = search->split->sections->of[kind];
    Dwarf_Word base = 0;
    dwarf_read_number(search->skeleton, base_attribute, &base);
    return base < whole.size ? span_after(whole, (size_t)base) : (struct span){0};
}

/* Leaves the unit without a root unless the sections hold it. */
static bool try_sections(const struct unit_search *search, struct dwarf_sections *sections)
{
    struct split_unit *unit = search->unit;
    sections->of[SECTION_ADDR] = part_of_library(
        search, SECTION_ADDR,
        dwarf_hasattr(search->skeleton, DW_AT_addr_base) ? DW_AT_addr_base : DW_AT_GNU_addr_base);
    sections->of[SECTION_RANGES] = part_of_library(search, SECTION_RANGES, DW_AT_GNU_ranges_base);
    if (!dwarf_view_open(&unit->view, search->split->elf, sections))
        return false;
    Dwarf_Die root;
    uint64_t id;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(unit->view.dwarf, at, &at, NULL, NULL, &root, NULL) == 0;) {
        if (split_dwarf_id(&root, &id) && id == search->id) {
            unit->root = root;
            return true;
        }
    }
    dwarf_view_close(&unit->view);
    return true;
}

/* Does nothing once the unit is found. `path` is NULL if memory ran out. */
static bool try_file(const struct unit_search *search, const char *path)
{
    struct split_unit *unit = search->unit;
    if (unit->root.addr || !path)
        return path != NULL;
    binary_close(&unit->file);
    bool is_open = binary_open(&unit->file, path);
    if (!is_open && (errno == ENOENT || errno == ENOTDIR))
        return true;
    struct section_reader reader = {.elf = unit->file.elf, .memory = &unit->memory};
    struct dwarf_sections sections;
    if (!dwarf_sections_read(&reader, ".dwo", &sections) ||
        (!reader.problem && !try_sections(search, &sections)))
        return false;
    if (unit->root.addr || unit->problem)
        return true;
    const char *problem = reader.problem ? reader.problem
                          : !is_open     ? "it cannot be opened"
                          : sections.of[SECTION_INFO].size > 0
                              ? "it is of another build"
                              : "it is cut short, or holds no split debug data";
    unit->problem = arena_printf(&unit->memory, "%s: %s", path, problem);
    return unit->problem != NULL;
}

/* Tries where the compiler put the file, then beside the library, then wherever the search met its
 * name. */
static bool try_files(const struct unit_search *search, const char *name)
{
    struct arena *memory = &search->unit->memory;
    const char *library = search->split->path;
    int folder_size = (int)(text_base_name(library) - library);
    const char *built_in = dwarf_read_string(search->skeleton, DW_AT_comp_dir);
    bool ok = name[0] == '/' || !built_in
                  ? try_file(search, name)
                  : try_file(search, arena_printf(memory, "%s/%s", built_in, name));
    ok = ok && try_file(search, arena_printf(memory, "%.*s%s", folder_size, library, name)) &&
         try_file(search,
                  arena_printf(memory, "%.*s%s", folder_size, library, text_base_name(name)));
    const char *const *paths;
    size_t count = side_files_named(search->split->side_files, name, &paths);
    for (size_t i = 0; ok && i < count; i++)
        ok = try_file(search, paths[i]);
    return ok;
}

bool split_unit_open(struct split_unit *unit, const struct split_dwarf *split, Dwarf_Die *skeleton)
{
    *unit = (struct split_unit){0};
    struct unit_search search = {unit, split, skeleton, 0};
    split_dwarf_id(skeleton, &search.id);
    struct dwarf_sections sections;
    bool is_packaged = dwp_find_unit(&split->package, search.id, &sections);
    if (is_packaged && !try_sections(&search, &sections))
        return false;
    const char *name = dwarf_read_string(
        skeleton, dwarf_hasattr(skeleton, DW_AT_dwo_name) ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
    if (name && !try_files(&search, name))
        return false;
    if (unit->root.addr)
        return true;
    if (is_packaged)
        unit->problem = "its .dwp file is damaged";
    else if (split->package_problem.size > 0)
        unit->problem = arena_copy(&unit->memory, buffer_span(&split->package_problem));
    else if (!unit->problem)
        unit->problem = arena_printf(&unit->memory,
                                     "-gsplit-dwarf put them in %s, which was not found; give the "
                                     "folder of such files, or the .dwp file, to --symbols",
                                     name ? name : "another file");
    return unit->problem != NULL;
}

void split_unit_close(struct split_unit *unit)
{
    dwarf_view_close(&unit->view);
    binary_close(&unit->file);
    arena_free(&unit->memory);
    *unit = (struct split_unit){0};
}
