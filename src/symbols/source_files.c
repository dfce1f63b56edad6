#include "symbols/source_files.h"

#include "base/text.h"

/* Makes the program end where its header does. */
static void set_unit_length(uint8_t *header, size_t size, bool big_endian)
{
    bool is_dwarf_64 = read_unsigned(header, 4, big_endian) == UINT32_MAX;
    size_t start = is_dwarf_64 ? 4 : 0, width = is_dwarf_64 ? 8 : 4;
    write_unsigned(header + start, width, big_endian, size - start - width);
}

bool source_files_read(struct source_files *files, Elf *elf, const struct dwarf_sections *sections,
                       struct span header)
{
    if (header.size == 0)
        return true;
    files->header = malloc(header.size);
    if (!files->header)
        return false;
    set_unit_length(memcpy(files->header, header.data, header.size), header.size,
                    is_big_endian(elf));
    struct dwarf_sections shown = {
        .of[SECTION_LINE] = {files->header, header.size},
        .of[SECTION_LINE_STR] = sections->of[SECTION_LINE_STR],
        .of[SECTION_STR] = sections->of[SECTION_STR],
    };
    if (!dwarf_view_open(&files->view, elf, &shown))
        return false;
    Dwarf_Off next;
    Dwarf_CU *unit = NULL;
    if (dwarf_next_lines(files->view.dwarf, 0, &next, &unit, &files->files, &files->count, NULL,
                         NULL) != 0)
        return true;
    files->paths = allocate_zeroed(files->count, sizeof *files->paths);
    return files->paths != NULL;
}

void source_files_free(struct source_files *files)
{
    dwarf_view_close(&files->view);
    free(files->header);
    free(files->paths);
}

/* libdw joins a file to its folder, but a relative folder not to the compilation's. */
static bool is_whole_path(const char *path, const char *directory)
{
    bool has_drive = path[0] != '\0' && path[1] == ':' && (path[2] == '\\' || path[2] == '/');
    if (path[0] == '/' || has_drive || !directory || directory[0] == '\0')
        return true;
    return text_starts_with(path, directory) && path[strlen(directory)] == '/';
}

const char *source_files_path(struct source_files *files, uint64_t number)
{
    if (number >= files->count)
        return "";
    const char **known = &files->paths[number];
    if (*known)
        return *known;
    const char *path = dwarf_filesrc(files->files, (size_t)number, NULL, NULL);
    /* That is libdw's name for file 0, which does not exist before DWARF 5. */
    if (!path || strcmp(path, "???") == 0)
        return "";
    const char *directory = files->directory;
    if (is_whole_path(path, directory))
        return *known = arena_copy(files->memory, span_of_text(path));
    const char *separator = directory[strlen(directory) - 1] == '/' ? "" : "/";
    return *known = arena_printf(files->memory, "%s%s%s", directory, separator, path);
}
