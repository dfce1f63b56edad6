#include "symbols/supplement.h"

#include <errno.h>

#include "base/text.h"
#include "base/wire.h"
#include "symbols/text_file.h"

enum {
    DEBUG_SUP_HEADER_BYTES = 3 /* a version, and whether this file is the supplement */
};

struct supplement_link {
    const char *path; /* NULL if there is no link, and "" in a DWARF 5 supplement itself */
    struct span id;
};

struct supplement_search {
    struct supplement *supplement;
    struct supplement_link link;
    const char *wrong_file; /* the first that was tried and is not the supplement */
    bool is_wrong_file_whole;
};

static bool read_link(Elf *elf, struct arena *memory, struct supplement_link *link)
{
    struct section_reader reader = {.elf = elf, .memory = memory};
    Elf_Scn *standard = binary_section(elf, ".debug_sup");
    struct span rest, path = {0};
    if (!section_read(&reader, standard ? standard : binary_section(elf, ".gnu_debugaltlink"),
                      &rest))
        return false;
    if (standard && rest.size >= DEBUG_SUP_HEADER_BYTES)
        rest = span_after(rest, DEBUG_SUP_HEADER_BYTES);
    take_until(&rest, '\0', &path);
    struct cursor checksum = cursor_over(rest);
    uint64_t size;
    if (standard && cursor_varint(&checksum, &size) && size <= cursor_left(&checksum))
        rest = (struct span){checksum.at, (size_t)size};
    *link = (struct supplement_link){(const char *)path.data, rest};
    return true;
}

/* Does nothing once the file is found. `path` is NULL if memory ran out. */
static bool try_file(struct supplement_search *search, const char *path)
{
    struct supplement *supplement = search->supplement;
    if (supplement->file.elf || !path || !binary_open(&supplement->file, path))
        return path != NULL;
    Elf *elf = supplement->file.elf;
    struct supplement_link own;
    if (!read_link(elf, &supplement->memory, &own))
        return false;
    bool is_standard = own.path && own.path[0] == '\0';
    bool is_whole = elf && elf_getscn(elf, 1);
    if (is_whole && span_equals(is_standard ? own.id : binary_build_id(elf), search->link.id))
        return true;
    binary_close(&supplement->file);
    if (!search->wrong_file) {
        search->wrong_file = path;
        search->is_wrong_file_whole = is_whole;
    }
    return true;
}

/* A package of debug data can be unpacked anywhere, so each folder above the file is tried as the
 * root that the link starts from. */
static bool try_folders_above(struct supplement_search *search, const char *from)
{
    char *folder = realpath(from, NULL);
    if (!folder)
        return errno != ENOMEM;
    bool ok = true;
    for (char *slash; ok && (slash = strrchr(folder, '/'));) {
        *slash = '\0';
        ok = try_file(
            search, arena_printf(&search->supplement->memory, "%s/%s", folder, search->link.path));
    }
    free(folder);
    return ok;
}

static bool try_side_files(struct supplement_search *search, const struct side_files *side_files,
                           const char *name)
{
    const char *const *paths;
    size_t count = side_files_named(side_files, name, &paths);
    for (size_t i = 0; i < count; i++)
        if (!try_file(search, paths[i]))
            return false;
    return true;
}

static bool find_file(struct supplement_search *search, const char *from,
                      const struct side_files *side_files)
{
    const char *name = text_base_name(search->link.path);
    const char *beside = arena_printf(&search->supplement->memory, "%.*s%s",
                                      (int)(text_base_name(from) - from), from, name);
    /* A debugger's store has it as .build-id/ab/cdef.debug. */
    struct buffer stored = {0};
    if (search->link.id.size > 0)
        text_append_hex(&stored, span_after(search->link.id, 1));
    buffer_append_text(&stored, ".debug");
    bool ok = !stored.failed && try_folders_above(search, from) && try_file(search, beside) &&
              try_side_files(search, side_files, name) &&
              try_side_files(search, side_files, buffer_text(&stored));
    buffer_free(&stored);
    return ok;
}

bool supplement_open(struct supplement *supplement, Elf *elf, const char *path,
                     const struct side_files *side_files)
{
    struct supplement_search search = {.supplement = supplement};
    if (!read_link(elf, &supplement->memory, &search.link))
        return false;
    if (!search.link.path || search.link.path[0] == '\0')
        return true;
    if (!find_file(&search, path, side_files))
        return false;
    struct section_reader reader = {.elf = supplement->file.elf, .memory = &supplement->memory};
    if (!dwarf_sections_read(&reader, "", &supplement->sections))
        return false;
    if (reader.elf && !reader.problem)
        return true;
    supplement->sections = (struct dwarf_sections){0};
    const char *state = reader.elf                   ? "is damaged"
                        : !search.wrong_file         ? "was not found"
                        : search.is_wrong_file_whole ? "is of another build"
                                                     : "is cut short or no ELF file";
    supplement->problem = arena_printf(
        &supplement->memory, "inlined calls can be missing: dwz moved their names to %s, which %s",
        search.wrong_file && !reader.elf ? search.wrong_file : search.link.path, state);
    return supplement->problem != NULL;
}

void supplement_close(struct supplement *supplement)
{
    binary_close(&supplement->file);
    arena_free(&supplement->memory);
    *supplement = (struct supplement){0};
}
