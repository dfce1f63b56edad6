/* Tries kallsyms, Breakpad files and then ELF files. A frame that one of them has named is not
 * looked up in the next. */
#include "base/text.h"
#include "symbols/apk.h"
#include "symbols/breakpad.h"
#include "symbols/debug_info.h"
#include "symbols/file_offsets.h"
#include "symbols/file_walk.h"
#include "symbols/find_binaries.h"
#include "symbols/find_breakpad.h"
#include "symbols/find_by_name.h"
#include "symbols/kallsyms.h"
#include "symbols/local_files.h"
#include "symbols/naming.h"
#include "symbols/perf_map.h"
#include "symbols/symbol_table.h"

struct symbolizer {
    struct frame_table *table;
    const struct t2p_options *options;
    struct workers *workers;
    struct library_set set;
    pthread_mutex_t table_mutex; /* libraries have their own frames, but share the strings */
};

static const struct mapping *first_mapping(const struct symbolizer *symbolizer,
                                           const struct library *library)
{
    return &symbolizer->table->mappings.items[library->mappings.items[0]].row;
}

/* `elf` is NULL for a text file, and `code_end` is 0 but for a Breakpad file. */
static bool want_frames(struct lookup *lookup, const struct frame_table *table,
                        const struct library *library, Elf *elf, uint64_t code_end)
{
    uint32_t mapping = NO_INDEX;
    uint64_t correction = 0;
    for (size_t i = 0; i < library->frames.count; i++) {
        const struct frame *frame = &table->frames.items[library->frames.items[i]].row;
        const struct mapping *row = &table->mappings.items[frame->mapping].row;
        if (elf && (row->has_file_offsets || mapping_is_perf_kernel(row)))
            correction = file_offset_to_address(elf, row, frame->rel_pc) - frame->rel_pc;
        else if (row->has_file_offsets)
            correction = file_offset_breakpad_shift(row, code_end);
        else if (frame->mapping != mapping && library->build_id[0])
            correction = elf ? binary_address_correction(elf, row) : -breakpad_load_address(row);
        mapping = frame->mapping;
        if (!lookup_add(lookup, library->frames.items[i], frame->rel_pc + correction))
            return false;
    }
    return lookup_prepare(lookup);
}

static bool apply_results(struct symbolizer *symbolizer, struct library *library,
                          const struct lookup *lookup)
{
    pthread_mutex_lock(&symbolizer->table_mutex);
    bool ok = lookup_apply(lookup, symbolizer->table);
    pthread_mutex_unlock(&symbolizer->table_mutex);
    library_drop_named_frames(library, symbolizer->table);
    return ok;
}

/* A bad file costs its own library its names, and no other. */
static bool read_text_file(struct symbolizer *symbolizer, struct library *library, const char *path)
{
    bool is_breakpad = library->build_id[0] != '\0';
    uint64_t code_end =
        first_mapping(symbolizer, library)->has_file_offsets ? breakpad_code_end(path) : 0;
    struct lookup lookup = {0};
    struct text_file file = {0};
    struct error problem = {0};
    bool ok =
        text_file_open(&file, path, is_breakpad ? "the Breakpad file" : "the perf map", &problem) &&
        want_frames(&lookup, symbolizer->table, library, NULL, code_end) &&
        (is_breakpad ? breakpad_read : perf_map_read)(&file, &lookup, &problem) &&
        apply_results(symbolizer, library, &lookup);
    text_file_close(&file);
    lookup_free(&lookup);
    if (ok)
        return library_set_problem(library, SYMBOLS_FOUND, "%s has no symbol there", path);
    library->warn = true;
    return problem.status != T2P_OK &&
           library_set_problem(library, SYMBOLS_UNREADABLE, "%s", problem.message);
}

static bool try_breakpad(void *context, size_t index, unsigned lane, struct error *error)
{
    (void)lane, (void)error;
    struct symbolizer *symbolizer = context;
    const struct t2p_options *options = symbolizer->options;
    struct library *library = &symbolizer->set.libraries.items[index];
    const char *name = library_file_name(first_mapping(symbolizer, library)->path);
    if (!library->build_id[0])
        return true;
    struct buffer path = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < options->breakpad_dir_count && library->search != SYMBOLS_FOUND;
         i++) {
        enum symbol_search search =
            find_breakpad(options->breakpad_dirs[i], library->build_id, name, &path);
        if (search == SYMBOLS_FOUND)
            ok = read_text_file(symbolizer, library, buffer_text(&path));
        else if (search == SYMBOLS_OTHER_BUILD)
            ok = library_set_problem(library, search, "another build: %s has another module id",
                                     buffer_text(&path));
        else if (search == SYMBOLS_UNREADABLE && options->symbol_dir_count == 0)
            ok =
                library_set_problem(library, search, "%s is no Breakpad file; give it to --symbols",
                                    buffer_text(&path));
    }
    ok = ok && !path.failed;
    buffer_free(&path);
    return ok;
}

/* `problem` is why the file could not be read in full, or NULL. */
static bool record_outcome(struct library *library, const char *problem)
{
    struct buffer file = {0};
    buffer_append_text(&file, library->file.path);
    if (library->file.member)
        buffer_printf(&file, "!%s", library->file.member);
    const char *name = buffer_text(&file);
    library->warn = problem != NULL;
    bool ok;
    if (problem)
        ok = library_set_problem(library, SYMBOLS_UNREADABLE, "%s: %s", name, problem);
    else if (library->level < DEBUG_DWARF_UNKNOWN_COMPRESSION && library->frames.count > 0)
        ok = library_set_problem(library, SYMBOLS_NO_DEBUG_DATA, "no debug data: %s is stripped",
                                 name);
    else
        ok = library_set_problem(library, SYMBOLS_FOUND, "%s has no symbol there", name);
    ok = ok && !file.failed;
    buffer_free(&file);
    return ok;
}

static bool read_binary(struct symbolizer *symbolizer, struct library *library, Elf *elf,
                        struct error *error)
{
    struct lookup lookup = {0};
    struct debug_info info = {0};
    bool has_dwarf = library->level >= DEBUG_DWARF_UNKNOWN_COMPRESSION;
    bool ok =
        want_frames(&lookup, symbolizer->table, library, elf, 0) &&
        (!has_dwarf || debug_info_read(&info, elf, library->file.path, &symbolizer->set.side_files,
                                       &lookup, symbolizer->workers, error)) &&
        symbol_table_read(elf, &lookup, &info.problem) &&
        apply_results(symbolizer, library, &lookup) && record_outcome(library, info.problem);
    debug_info_free(&info);
    lookup_free(&lookup);
    return ok;
}

static bool try_binary(void *context, size_t index, unsigned lane, struct error *error)
{
    (void)lane;
    struct symbolizer *symbolizer = context;
    struct library *library = &symbolizer->set.libraries.items[index];
    if (library->level == DEBUG_NO_FILE || library->frames.count == 0)
        return true;
    if (!library->build_id[0] && is_perf_map_name(text_base_name(library->file.path)))
        return read_text_file(symbolizer, library, library->file.path);
    if (library->level == DEBUG_CUT_SHORT)
        return record_outcome(library, "it is cut short or damaged; copy it again");

    struct found_file file = library->file;
    struct binary binary = {0};
    if (!file.member)
        binary_open(&binary, file.path);
    else if (apk_extract(file.path, file.member, &binary.bytes))
        binary_open_bytes(&binary);
    bool ok = binary.elf
                  ? read_binary(symbolizer, library, binary.elf, error)
                  : !binary.bytes.failed && record_outcome(library, "it cannot be opened again");
    binary_close(&binary);
    return ok;
}

/* Tells the mappings and the user of the problems so far, in the same order on every run. */
static bool publish_results(struct symbolizer *symbolizer, struct warnings *warnings)
{
    struct frame_table *table = symbolizer->table;
    for (size_t i = 0; i < symbolizer->set.libraries.count; i++) {
        struct library *library = &symbolizer->set.libraries.items[i];
        bool found = library->search != SYMBOLS_NOT_SEARCHED;
        const char *problem = "";
        if (library->frames.count > 0 || library->search != SYMBOLS_FOUND)
            problem =
                found ? text_copy(&table->strings, buffer_span(&library->problem)) : "not found";
        if (!problem || (library->warn && !warnings_add(warnings, "%s", problem)))
            return false;
        library->warn = false;
        for (size_t j = 0; j < library->mappings.count; j++) {
            struct named_mapping *mapping = &table->mappings.items[library->mappings.items[j]];
            mapping->search = found ? library->search : SYMBOLS_NOT_FOUND;
            mapping->problem = problem;
        }
    }
    return true;
}

static bool name_from_breakpad(struct symbolizer *symbolizer, struct warnings *warnings,
                               struct error *error)
{
    const struct t2p_options *options = symbolizer->options;
    for (size_t i = 0; i < options->breakpad_dir_count; i++)
        if (!warn_if_missing(options->breakpad_dirs[i], warnings))
            return false;
    return options->breakpad_dir_count == 0 ||
           (workers_run(symbolizer->workers, symbolizer->set.libraries.count, try_breakpad,
                        symbolizer, error) &&
            publish_results(symbolizer, warnings));
}

static bool name_from_binaries(struct symbolizer *symbolizer, struct warnings *warnings,
                               struct error *error)
{
    const struct t2p_options *options = symbolizer->options;
    struct library_set *set = &symbolizer->set;
    if (set->libraries.count == 0 ||
        (options->symbol_dir_count + options->symbol_root_count == 0 &&
         !local_files_are_wanted(symbolizer->table, options->build_id_cache)))
        return true;
    elf_version(EV_CURRENT);
    return find_by_name(set, symbolizer->table, options, symbolizer->workers, warnings, error) &&
           find_binaries(set, symbolizer->table, options, symbolizer->workers, warnings, error) &&
           workers_run(symbolizer->workers, set->libraries.count, try_binary, symbolizer, error) &&
           publish_results(symbolizer, warnings);
}

bool symbolize_frames(struct frame_table *table, const struct t2p_options *options,
                      struct workers *workers, struct warnings *warnings, struct error *error)
{
    if (options->kallsyms && !kallsyms_name_frames(table, options->kallsyms, warnings, error))
        return false;
    if (options->symbol_dir_count + options->symbol_root_count + options->breakpad_dir_count == 0 &&
        !local_files_are_wanted(table, options->build_id_cache))
        return true;
    struct symbolizer symbolizer = {table, options, workers,
                                    .table_mutex = PTHREAD_MUTEX_INITIALIZER};
    bool ok = local_files_supply_build_ids(table, options->build_id_cache) &&
              library_set_init(&symbolizer.set, table) &&
              name_from_breakpad(&symbolizer, warnings, error) &&
              name_from_binaries(&symbolizer, warnings, error) &&
              (options->kallsyms || local_files_name_kernel(table, options->build_id_cache));
    library_set_free(&symbolizer.set);
    return ok;
}
