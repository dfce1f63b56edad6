#include "symbols/library.h"

#include "base/text.h"
#include "symbols/perf_map.h"

bool is_hex_id(const char *id)
{
    return id[0] != '\0' && id[strspn(id, "0123456789abcdefABCDEF")] == '\0';
}

/* `*index` becomes the mapping's library, unless it can have none. */
static bool add_mapping(struct library_set *set, struct frame_table *table, uint32_t mapping,
                        uint32_t *index)
{
    struct named_mapping *named = &table->mappings.items[mapping];
    const char *path = named->row.path;
    bool has_id = is_hex_id(named->row.build_id);
    bool goes_by_name =
        path[0] == '/' && (named->row.has_file_offsets || is_perf_map_name(text_base_name(path)));
    if (!has_id && !goes_by_name) {
        named->search = SYMBOLS_NO_BUILD_ID;
        named->problem = "no build id was recorded";
        return true;
    }
    *index = string_pool_intern(&set->build_ids, span_of_text(has_id ? named->row.build_id : path));
    if (*index == NO_INDEX || !array_extend_to(&set->libraries, (size_t)*index + 1))
        return false;
    struct library *library = &set->libraries.items[*index];
    library->build_id = has_id ? named->row.build_id : "";
    return array_append(&library->mappings, mapping);
}

bool library_set_init(struct library_set *set, struct frame_table *table)
{
    struct {
        bool seen;
        uint32_t library;
    } *mappings = allocate_zeroed(table->mappings.count, sizeof *mappings);
    bool ok = mappings != NULL;
    for (uint32_t i = 0; ok && i < table->frames.count; i++) {
        if (table->frames.items[i].line_count > 0)
            continue;
        uint32_t mapping = table->frames.items[i].row.mapping;
        uint32_t *library = &mappings[mapping].library;
        if (!mappings[mapping].seen) {
            mappings[mapping].seen = true;
            *library = NO_INDEX;
            ok = add_mapping(set, table, mapping, library);
        }
        if (ok && *library != NO_INDEX)
            ok = array_append(&set->libraries.items[*library].frames, i);
    }
    free(mappings);
    return ok;
}

void library_set_free(struct library_set *set)
{
    for (size_t i = 0; i < set->libraries.count; i++) {
        free(set->libraries.items[i].mappings.items);
        free(set->libraries.items[i].frames.items);
        buffer_free(&set->libraries.items[i].problem);
    }
    free(set->libraries.items);
    string_pool_free(&set->build_ids);
    arena_free(&set->paths);
    side_files_free(&set->side_files);
    *set = (struct library_set){0};
}

void library_drop_named_frames(struct library *library, const struct frame_table *table)
{
    size_t kept = 0;
    for (size_t i = 0; i < library->frames.count; i++)
        if (table->frames.items[library->frames.items[i]].line_count == 0)
            library->frames.items[kept++] = library->frames.items[i];
    library->frames.count = kept;
}

bool library_set_problem(struct library *library, enum symbol_search search, const char *format,
                         ...)
{
    library->search = search;
    library->problem.size = 0;
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&library->problem, format, arguments);
    va_end(arguments);
    return !library->problem.failed;
}

const char *library_file_name(const char *mapping_path)
{
    const char *name = text_base_name(mapping_path);
    const char *separator = strrchr(name, '!');
    return separator ? separator + 1 : name;
}
