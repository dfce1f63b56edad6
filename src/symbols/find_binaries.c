/* Most files in a build tree are not wanted, so each costs one read of its first page, where
 * linkers put the build id. Only a file with a wanted id is opened in full. */
#include "symbols/find_binaries.h"

#include <errno.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/text.h"
#include "symbols/apk.h"
#include "symbols/file_walk.h"
#include "symbols/text_file.h"

enum {
    FIRST_PAGE_BYTES = 4096
};

/* A file that has a mapping's name but not its build id: the likely reason for a miss. */
struct namesake {
    struct digest key; /* of the name */
    struct found_file file;
    const char *build_id;
    int errno_value; /* if it could not be read */
};

struct search {
    struct library_set *set;
    struct table namesakes;
    pthread_mutex_t mutex; /* guards what is found, and set->paths */
};

/* A file, or a member of an APK, under examination. */
struct candidate {
    struct found_file file;
    struct archive *apk; /* positioned at the member; NULL for a file */
    struct binary binary;
    bool is_whole; /* `binary` is more than the first page */
    struct buffer build_id;
    int errno_value;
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

static struct namesake *namesake_of(const struct search *search, struct span name)
{
    struct digest key = digest_of(name.data, name.size);
    return table_find(&search->namesakes, &key);
}

static bool note_namesake(struct search *search, struct candidate *candidate)
{
    static const char *const debug_endings[] = {".debug", ".dbg", ".sym"};
    struct found_file file = candidate->file;
    struct span name = span_of_text(text_base_name(file.member ? file.member : file.path));
    for (size_t i = 0; i < COUNT_OF(debug_endings); i++)
        drop_ending(&name, debug_endings[i]);
    struct namesake *namesake = namesake_of(search, name);
    if (!namesake)
        return true;
    bool ok = true;
    pthread_mutex_lock(&search->mutex);
    if (!namesake->file.path || file.order < namesake->file.order) {
        namesake->errno_value = candidate->errno_value;
        namesake->build_id = arena_copy(&search->set->paths, buffer_span(&candidate->build_id));
        ok = namesake->build_id && keep_file(search, &namesake->file, file);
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

/* The candidate's binary holds the bytes of its first page. */
static bool identify(struct search *search, struct candidate *candidate)
{
    struct binary *binary = &candidate->binary;
    if (!span_starts_with(buffer_span(&binary->bytes), ELFMAG))
        return true;
    binary_open_bytes(binary);
    if (binary->elf && !binary_is_linked(binary->elf))
        return true;
    /* Tools such as patchelf move the notes to the end. */
    if (binary_build_id(binary->elf).size == 0)
        read_whole(candidate);
    text_append_hex(&candidate->build_id, binary_build_id(binary->elf));

    uint32_t index = string_pool_find(&search->set->build_ids, buffer_span(&candidate->build_id));
    if (index != NO_INDEX) {
        read_whole(candidate);
        enum debug_level level = binary->elf ? binary_debug_level(binary->elf) : DEBUG_CUT_SHORT;
        if (!offer_copy(search, &search->set->libraries.items[index], candidate->file, level))
            return false;
    }
    return note_namesake(search, candidate);
}

static bool examine(struct search *search, struct candidate *candidate)
{
    bool ok = candidate->errno_value != 0 ? note_namesake(search, candidate)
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
    while (ok && apk && (file.member = apk_next_library(apk))) {
        struct candidate candidate = {.file = file, .apk = apk};
        apk_read(apk, FIRST_PAGE_BYTES, &candidate.binary.bytes);
        ok = examine(search, &candidate);
    }
    apk_close(apk);
    return ok;
}

static bool visit_file(void *context, const char *path, size_t order)
{
    struct candidate candidate = {.file = {.path = path, .order = order}};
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
    return examine(context, &candidate) && (!is_apk || visit_apk(context, candidate.file));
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
            if (!table_intern(&search->namesakes, &key, NULL) ||
                !suggest_paths(suggested, &table->mappings.items[mappings->items[j]].row, options))
                return false;
        }
    }
    return true;
}

static bool blame_namesake(struct library *library, const struct namesake *namesake)
{
    struct found_file file = namesake->file;
    char reason[128];
    if (namesake->errno_value != 0)
        return library_set_problem(
            library, SYMBOLS_UNREADABLE, "cannot read %s: %s", file.path,
            platform_errno_text(namesake->errno_value, reason, sizeof reason));
    return library_set_problem(library, SYMBOLS_OTHER_BUILD, "another build: %s%s%s has %s%s",
                               file.path, file.member ? "!" : "", file.member ? file.member : "",
                               namesake->build_id[0] != '\0' ? "build id " : "no build id",
                               namesake->build_id);
}

static bool explain_miss(const struct search *search, const struct frame_table *table,
                         struct library *library)
{
    if (library->level != DEBUG_NO_FILE || library->search != SYMBOLS_NOT_SEARCHED)
        return true;
    for (size_t i = 0; i < library->mappings.count; i++) {
        const struct namesake *namesake =
            namesake_of(search, wanted_name(table, library->mappings.items[i]));
        if (namesake && namesake->file.path)
            return blame_namesake(library, namesake);
    }
    return true;
}

bool find_binaries(struct library_set *set, const struct frame_table *table,
                   const struct t2p_options *options, struct workers *workers,
                   struct warnings *warnings, struct error *error)
{
    struct search search = {set, TABLE_OF(struct namesake), PTHREAD_MUTEX_INITIALIZER};
    struct file_walk walk = {workers, warnings, visit_file, &search, 0};
    struct string_pool suggested = {0};
    bool ok = prepare(&search, &suggested, table, options) &&
              walk_trees(&walk, options->symbol_dirs, options->symbol_dir_count, error) &&
              walk_files(&walk, &suggested, error);
    for (size_t i = 0; ok && i < options->symbol_root_count; i++)
        ok = warn_if_missing(options->symbol_roots[i], warnings);
    for (size_t i = 0; ok && i < set->libraries.count; i++)
        ok = explain_miss(&search, table, &set->libraries.items[i]);
    string_pool_free(&suggested);
    table_free(&search.namesakes);
    return ok;
}
