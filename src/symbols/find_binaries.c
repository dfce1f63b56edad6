/* Most files in a build tree are not wanted, so each costs one read of its first page, where
 * linkers put the build id. Only a file with a wanted id is opened in full. */
#include "symbols/find_binaries.h"

#include <errno.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/text.h"
#include "symbols/apk.h"
#include "symbols/file_walk.h"
#include "symbols/local_files.h"
#include "symbols/text_file.h"

enum {
    FIRST_PAGE_BYTES = 4096
};

/* A file that has a mapping's name but not its build id, and so is the likely reason for a miss. */
struct near_miss {
    struct digest key; /* of the name */
    struct found_file file;
    const char *build_id;
    int errno_value;    /* if it could not be read */
    const char *defect; /* if it is no ELF library, as in "is empty" */
};

struct search {
    struct library_set *set;
    struct table near_misses;
    struct found_file bad_archive; /* the first that could not be opened */
    pthread_mutex_t mutex;         /* guards all that is found */
};

/* A file, or a member of an APK, under examination. */
struct candidate {
    struct found_file file;
    struct archive *apk; /* positioned at the member; NULL for a file */
    struct binary binary;
    bool is_whole; /* `binary` is more than the first page */
    struct buffer build_id;
    int errno_value;
    const char *defect;
};

static bool keep_file(struct search *search, struct found_file *kept, struct found_file file)
{
    struct arena *paths = &search->set->paths;
    *kept = (struct found_file){
        .path = arena_copy(paths, span_of_text(file.path)),
        .member = file.member ? arena_copy(paths, span_of_text(file.member)) : NULL,
        .order = file.order,
    };
    return kept->path && (kept->member || !file.member);
}

static struct near_miss *near_miss_of(const struct search *search, struct span name)
{
    struct digest key = digest_of(name.data, name.size);
    return table_find(&search->near_misses, &key);
}

static bool note_near_miss(struct search *search, struct candidate *candidate)
{
    static const char *const debug_endings[] = {".debug", ".dbg", ".sym"};
    struct found_file file = candidate->file;
    struct span name = span_of_text(text_base_name(file.member ? file.member : file.path));
    for (size_t i = 0; i < COUNT_OF(debug_endings); i++)
        drop_ending(&name, debug_endings[i]);
    struct near_miss *near_miss = near_miss_of(search, name);
    if (!near_miss)
        return true;
    bool ok = true;
    pthread_mutex_lock(&search->mutex);
    /* A library of another build is a likelier reason than a script of the same name. */
    bool has_defect = candidate->defect != NULL, had_defect = near_miss->defect != NULL;
    if (!near_miss->file.path ||
        (has_defect != had_defect ? had_defect : file.order < near_miss->file.order)) {
        near_miss->defect = candidate->defect;
        near_miss->errno_value = candidate->errno_value;
        near_miss->build_id = arena_copy(&search->set->paths, buffer_span(&candidate->build_id));
        ok = near_miss->build_id && keep_file(search, &near_miss->file, file);
    }
    pthread_mutex_unlock(&search->mutex);
    return ok;
}

static bool offer_copy(struct search *search, struct library *library, struct found_file file,
                       enum debug_level level)
{
    bool ok = true;
    pthread_mutex_lock(&search->mutex);
    if (level > library->level || (level == library->level && file.order < library->file.order)) {
        library->level = level;
        ok = keep_file(search, &library->file, file);
    }
    pthread_mutex_unlock(&search->mutex);
    return ok;
}

static void read_whole(struct candidate *candidate)
{
    struct binary *binary = &candidate->binary;
    if (candidate->is_whole)
        return;
    candidate->is_whole = true;
    if (!candidate->apk) {
        binary_close(binary);
        binary_open(binary, candidate->file.path);
        return;
    }
    elf_end(binary->elf);
    binary->elf = NULL;
    if (apk_read(candidate->apk, SIZE_MAX, &binary->bytes))
        binary_open_bytes(binary);
}

static const char *describe_other_format(struct span head)
{
    if (head.size == 0)
        return "is empty";
    if (span_starts_with(head, "MODULE "))
        return "is a Breakpad file; give it to --breakpad";
    if (span_starts_with(head, "version https://git-lfs"))
        return "is only a Git LFS pointer; run git lfs pull";
    return "is not an ELF file";
}

static bool add_side_file(struct search *search, const char *path)
{
    pthread_mutex_lock(&search->mutex);
    bool ok = side_files_add(&search->set->side_files, path);
    pthread_mutex_unlock(&search->mutex);
    return ok;
}

/* The candidate's binary holds the bytes of its first page. */
static bool identify(struct search *search, struct candidate *candidate)
{
    struct binary *binary = &candidate->binary;
    if (!span_starts_with(buffer_span(&binary->bytes), ELFMAG)) {
        candidate->defect = describe_other_format(buffer_span(&binary->bytes));
        return note_near_miss(search, candidate);
    }
    binary_open_bytes(binary);
    if (binary->elf && !binary_is_linked(binary->elf)) {
        candidate->defect = "is neither a program nor a shared library";
        return (candidate->apk || add_side_file(search, candidate->file.path)) &&
               note_near_miss(search, candidate);
    }
    /* Tools such as patchelf move the notes to the end. */
    if (binary_build_id(binary->elf).size == 0)
        read_whole(candidate);
    text_append_hex(&candidate->build_id, binary_build_id(binary->elf));
    if (candidate->build_id.size == 0 &&
        (!binary->elf || binary_debug_level(binary->elf) == DEBUG_CUT_SHORT))
        candidate->defect = "is cut short or damaged; copy it again";

    uint32_t index = string_pool_find(&search->set->build_ids, buffer_span(&candidate->build_id));
    if (index != NO_INDEX) {
        read_whole(candidate);
        enum debug_level level = binary->elf ? binary_debug_level(binary->elf) : DEBUG_CUT_SHORT;
        if (!offer_copy(search, &search->set->libraries.items[index], candidate->file, level))
            return false;
    }
    return note_near_miss(search, candidate);
}

static bool examine(struct search *search, struct candidate *candidate)
{
    bool ok = candidate->errno_value != 0 ? note_near_miss(search, candidate)
                                          : identify(search, candidate);
    ok = ok && !candidate->binary.bytes.failed && !candidate->build_id.failed;
    binary_close(&candidate->binary);
    buffer_free(&candidate->build_id);
    return ok;
}

static bool visit_apk(struct search *search, struct found_file file)
{
    struct archive *apk = apk_open(file.path);
    bool ok = true;
    if (!apk) {
        pthread_mutex_lock(&search->mutex);
        if (!search->bad_archive.path || file.order < search->bad_archive.order)
            ok = keep_file(search, &search->bad_archive, file);
        pthread_mutex_unlock(&search->mutex);
    }
    while (ok && apk && (file.member = apk_next_library(apk))) {
        struct candidate candidate = {.file = file, .apk = apk};
        apk_read(apk, FIRST_PAGE_BYTES, &candidate.binary.bytes);
        ok = examine(search, &candidate);
    }
    apk_close(apk);
    return ok;
}

static bool visit_file(void *context, const char *path, bool is_empty, size_t order)
{
    struct candidate candidate = {.file = {.path = path, .order = order}};
    if (is_empty)
        return examine(context, &candidate);
    uint8_t *page = buffer_room(&candidate.binary.bytes, FIRST_PAGE_BYTES);
    if (!page)
        return false;
    int descriptor = open_for_reading(path);
    ssize_t size = descriptor >= 0 ? read(descriptor, page, FIRST_PAGE_BYTES) : -1;
    if (size >= 0)
        candidate.binary.bytes.size = (size_t)size;
    else
        candidate.errno_value = errno;
    if (descriptor >= 0)
        close(descriptor);
    bool is_apk =
        span_starts_with(buffer_span(&candidate.binary.bytes), "PK") && apk_is_likely_name(path);
    if (!is_apk)
        return examine(context, &candidate);
    binary_close(&candidate.binary);
    return visit_apk(context, candidate.file);
}

static bool PRINTF_LIKE(2, 3) suggest(struct string_pool *paths, const char *format, ...)
{
    struct buffer path = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&path, format, arguments);
    va_end(arguments);
    bool ok = !path.failed && string_pool_copy(paths, buffer_span(&path));
    buffer_free(&path);
    return ok;
}

/* Where a copy of the device's file system, a flat folder or a debugger's store has the file. */
static bool suggest_under(struct string_pool *paths, const char *root,
                          const struct mapping *mapping)
{
    const char *path = mapping->path + (mapping->path[0] == '/');
    const char *name = library_file_name(path);
    const char *id = mapping->build_id;
    bool ok = suggest(paths, "%s/%s", root, path) &&
              suggest(paths, "%s/%.*s%s", root, (int)(text_base_name(path) - path), path, name) &&
              suggest(paths, "%s/%s", root, text_base_name(path)) &&
              suggest(paths, "%s/%s", root, name) &&
              suggest(paths, "%s/.build-id/%.2s/%s.debug", root, id, id + strnlen(id, 2));
    const char *apk_end = strchr(path, '!');
    if (!ok || !apk_end)
        return ok;
    const char *apk_name = apk_end;
    while (apk_name > path && apk_name[-1] != '/')
        apk_name--;
    return suggest(paths, "%s/%.*s", root, (int)(apk_end - path), path) &&
           suggest(paths, "%s/%.*s", root, (int)(apk_end - apk_name), apk_name);
}

static bool suggest_paths(struct string_pool *paths, const struct mapping *mapping,
                          const struct t2p_options *options)
{
    if (!local_files_suggest(paths, mapping, options->build_id_cache))
        return false;
    if (options->symbol_root_count == 0)
        return true;
    bool ok = mapping->path[0] != '/' || suggest(paths, "%s", mapping->path);
    for (size_t i = 0; ok && i < options->symbol_root_count; i++)
        ok = suggest_under(paths, options->symbol_roots[i], mapping);
    return ok;
}

static struct span wanted_name(const struct frame_table *table, uint32_t mapping)
{
    return span_of_text(library_file_name(table->mappings.items[mapping].row.path));
}

static bool prepare(struct search *search, struct string_pool *suggested,
                    const struct frame_table *table, const struct t2p_options *options)
{
    for (size_t i = 0; i < search->set->libraries.count; i++) {
        const index_array *mappings = &search->set->libraries.items[i].mappings;
        for (size_t j = 0; j < mappings->count; j++) {
            struct span name = wanted_name(table, mappings->items[j]);
            struct digest key = digest_of(name.data, name.size);
            if (!table_intern(&search->near_misses, &key, NULL) ||
                !suggest_paths(suggested, &table->mappings.items[mappings->items[j]].row, options))
                return false;
        }
    }
    return true;
}

static bool describe_near_miss(struct library *library, const struct near_miss *near_miss)
{
    struct found_file file = near_miss->file;
    char reason[128];
    if (near_miss->errno_value != 0)
        return library_set_problem(
            library, SYMBOLS_UNREADABLE, "cannot read %s: %s", file.path,
            platform_errno_text(near_miss->errno_value, reason, sizeof reason));
    if (near_miss->defect)
        return library_set_problem(library, SYMBOLS_UNREADABLE, "%s%s%s %s", file.path,
                                   file.member ? "!" : "", file.member ? file.member : "",
                                   near_miss->defect);
    return library_set_problem(library, SYMBOLS_OTHER_BUILD, "another build: %s%s%s has %s%s",
                               file.path, file.member ? "!" : "", file.member ? file.member : "",
                               near_miss->build_id[0] != '\0' ? "build id " : "no build id",
                               near_miss->build_id);
}

static bool explain_miss(const struct search *search, const struct frame_table *table,
                         struct library *library)
{
    if (library->level != DEBUG_NO_FILE || library->search != SYMBOLS_NOT_SEARCHED)
        return true;
    for (size_t i = 0; i < library->mappings.count; i++) {
        const struct near_miss *near_miss =
            near_miss_of(search, wanted_name(table, library->mappings.items[i]));
        if (near_miss && near_miss->file.path)
            return describe_near_miss(library, near_miss);
    }
    return !search->bad_archive.path ||
           library_set_problem(library, SYMBOLS_NOT_FOUND,
                               "not found, but %s is cut short or damaged and was not searched",
                               search->bad_archive.path);
}

bool find_binaries(struct library_set *set, const struct frame_table *table,
                   const struct t2p_options *options, struct workers *workers,
                   struct warnings *warnings, struct error *error)
{
    struct search search = {set, TABLE_OF(struct near_miss), .mutex = PTHREAD_MUTEX_INITIALIZER};
    struct file_walk walk = {workers, warnings, visit_file, &search, 0};
    struct string_pool suggested = {0};
    bool ok = prepare(&search, &suggested, table, options) &&
              walk_trees(&walk, options->symbol_dirs, options->symbol_dir_count, error) &&
              walk_files(&walk, &suggested, error);
    for (size_t i = 0; ok && i < options->symbol_root_count; i++)
        ok = warn_if_missing(options->symbol_roots[i], warnings);
    for (size_t i = 0; ok && i < set->libraries.count; i++)
        ok = explain_miss(&search, table, &set->libraries.items[i]);
    side_files_sort(&set->side_files);
    string_pool_free(&suggested);
    table_free(&search.near_misses);
    return ok;
}
