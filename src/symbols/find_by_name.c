#include "symbols/find_by_name.h"

#include "base/text.h"
#include "symbols/file_walk.h"
#include "symbols/perf_map.h"

struct candidate {
    uint32_t name;
    struct found_file file;
    enum debug_level level;
    struct digest build_id;
};

struct search {
    struct library_set *set;
    struct string_pool names;
    ARRAY(struct candidate) found;
    pthread_mutex_t mutex;
};

static bool visit_file(void *context, const char *path, bool is_empty, size_t order)
{
    struct search *search = context;
    struct candidate found = {string_pool_find(&search->names, span_of_text(text_base_name(path))),
                              .level = DEBUG_SYMBOL_TABLE};
    if (found.name == NO_INDEX || is_empty)
        return true;
    if (!is_perf_map_name(text_base_name(path))) {
        struct binary binary;
        binary_open(&binary, path);
        struct span id = binary_build_id(binary.elf);
        found.build_id = digest_of(id.data, id.size);
        found.level = binary_is_linked(binary.elf) ? binary_debug_level(binary.elf) : DEBUG_NO_FILE;
        binary_close(&binary);
    }
    pthread_mutex_lock(&search->mutex);
    found.file =
        (struct found_file){arena_copy(&search->set->paths, span_of_text(path)), NULL, order};
    bool ok =
        found.file.path && (found.level == DEBUG_NO_FILE || array_append(&search->found, found));
    pthread_mutex_unlock(&search->mutex);
    return ok;
}

/* How many folders, counted from their ends, two paths share. */
static size_t likeness(const char *a, const char *b)
{
    size_t count = 0;
    for (size_t i = strlen(a), j = strlen(b); i > 0 && j > 0 && a[i - 1] == b[j - 1]; i--, j--)
        count += a[i - 1] == '/';
    return count + (count == 0);
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->level != b->level ? COMPARE(b->level, a->level)
                                : COMPARE(a->file.order, b->file.order);
}

/* The files are sorted from the best to the worst. */
static bool choose_file(const struct search *search, struct library *library, const char *path,
                        struct warnings *warnings)
{
    const char *name = library_file_name(path);
    uint32_t index = string_pool_find(&search->names, span_of_text(name));
    const struct candidate *best = NULL, *rival = NULL;
    size_t best_likeness = 0;
    for (size_t i = 0; i < search->found.count; i++) {
        const struct candidate *found = &search->found.items[i];
        size_t like = found->name == index ? likeness(found->file.path, path) : 0;
        if (like > best_likeness) {
            best = found;
            best_likeness = like;
            rival = NULL;
        } else if (best && like == best_likeness &&
                   memcmp(&found->build_id, &best->build_id, sizeof best->build_id) != 0) {
            rival = found;
        }
    }
    if (!best && is_perf_map_name(name))
        return library_set_problem(library, SYMBOLS_NOT_FOUND,
                                   "JIT code is named from %s; give it to --symbols", name);
    if (!best)
        return library_set_problem(library, SYMBOLS_NO_BUILD_ID,
                                   "no build id was recorded; give the very file that ran to "
                                   "--symbols, or record with --buildid-mmap");
    if (rival)
        return library_set_problem(library, SYMBOLS_NO_BUILD_ID,
                                   "no build id was recorded to choose between %s and %s",
                                   best->file.path, rival->file.path);
    library->file = best->file;
    library->level = best->level;
    return is_perf_map_name(name) ||
           warnings_add(warnings, "files were matched by name alone, as the recording has no build "
                                  "ids for them; one of another build gives wrong names");
}

static bool suggest_under(struct string_pool *paths, const char *root, const char *path)
{
    struct buffer whole = {0}, flat = {0};
    buffer_printf(&whole, "%s%s", root, path);
    buffer_printf(&flat, "%s/%s", root, library_file_name(path));
    bool ok = !whole.failed && !flat.failed && string_pool_copy(paths, buffer_span(&whole)) &&
              string_pool_copy(paths, buffer_span(&flat));
    buffer_free(&whole);
    buffer_free(&flat);
    return ok;
}

static const char *path_of(const struct frame_table *table, const struct library *library)
{
    return table->mappings.items[library->mappings.items[0]].row.path;
}

bool find_by_name(struct library_set *set, const struct frame_table *table,
                  const struct t2p_options *options, struct workers *workers,
                  struct warnings *warnings, struct error *error)
{
    struct search search = {set, .mutex = PTHREAD_MUTEX_INITIALIZER};
    struct string_pool suggested = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < set->libraries.count; i++) {
        const char *path = path_of(table, &set->libraries.items[i]);
        if (set->libraries.items[i].build_id[0])
            continue;
        ok = string_pool_copy(&search.names, span_of_text(library_file_name(path)));
        for (size_t j = 0; ok && j < options->symbol_root_count; j++)
            ok = suggest_under(&suggested, options->symbol_roots[j], path);
    }
    struct file_walk walk = {workers, warnings, visit_file, &search, 0};
    ok = ok && (string_pool_count(&search.names) == 0 ||
                (walk_trees(&walk, options->symbol_dirs, options->symbol_dir_count, error) &&
                 walk_files(&walk, &suggested, error)));
    array_sort(&search.found, compare_candidates);
    for (size_t i = 0; ok && i < set->libraries.count; i++) {
        struct library *library = &set->libraries.items[i];
        ok = library->build_id[0] ||
             choose_file(&search, library, path_of(table, library), warnings);
    }
    string_pool_free(&suggested);
    string_pool_free(&search.names);
    free(search.found.items);
    return ok;
}
