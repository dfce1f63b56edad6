#include "profile/catalog.h"

#include <inttypes.h>

#include "profile/frame_names.h"
#include "profile/locations.h"

struct indexed_statistic {
    struct statistic_key {
        uint32_t process;
        uint32_t name; /* in names.strings */
    } key;
    int64_t value;
};

static bool load_statistics(struct catalog *catalog, struct error *error)
{
    catalog->statistics = TABLE_OF(struct indexed_statistic);
    struct scan scan = store_scan(catalog->store, STORE_STATISTICS, error);
    bool ok = true;
    for (struct statistic row; ok && scan_next(&scan, &row);) {
        struct statistic_key key = {
            row.process, string_pool_intern(&catalog->names.strings, span_of_text(row.name))};
        struct indexed_statistic *indexed = table_intern(&catalog->statistics, &key, NULL);
        ok = indexed && key.name != NO_INDEX;
        if (ok)
            indexed->value = row.value;
    }
    return scan_end(&scan) && ok;
}

static bool load_rows(struct catalog *catalog, struct error *error)
{
    struct store *store = catalog->store;
    struct string_pool *strings = &catalog->names.strings;
    return store_load(store, STORE_PROCESSES, &catalog->processes, strings, error) &&
           store_load(store, STORE_THREADS, &catalog->threads, strings, error) &&
           store_load(store, STORE_HEAPS, &catalog->heaps, strings, error) &&
           store_load(store, STORE_DUMPS, &catalog->dumps, strings, error) &&
           store_load(store, STORE_JAVA_LABELS, &catalog->java_labels, strings, error) &&
           store_load(store, STORE_PERF_EVENTS, &catalog->perf_events, strings, error) &&
           store_load(store, STORE_CONTENTS, &catalog->contents, strings, error) &&
           store_load(store, STORE_WARNINGS, &catalog->warnings, strings, error) &&
           load_statistics(catalog, error);
}

static void index_dumps(struct catalog *catalog)
{
    for (uint32_t i = (uint32_t)catalog->dumps.count; i-- > 0;) {
        const struct dump *dump = &catalog->dumps.items[i];
        struct catalog_heap *heap = &catalog->heaps.items[dump->heap];
        heap->first_dump = i;
        heap->dump_count++;
        heap->has_samples |= dump->changed;
    }
}

static void link_warnings(struct catalog *catalog)
{
    catalog->first_warning = NO_INDEX;
    for (size_t i = 0; i < catalog->processes.count; i++)
        catalog->processes.items[i].first_warning = NO_INDEX;
    for (uint32_t i = (uint32_t)catalog->warnings.count; i-- > 0;) {
        struct catalog_warning *warning = &catalog->warnings.items[i];
        uint32_t *first = warning->row.process == NO_INDEX
                              ? &catalog->first_warning
                              : &catalog->processes.items[warning->row.process].first_warning;
        warning->next = *first;
        *first = i;
    }
}

bool catalog_build(struct catalog *catalog, struct store *store, const struct t2p_options *options,
                   struct workers *workers, struct warnings *warnings, struct error *error)
{
    catalog->store = store;
    if (!load_rows(catalog, error))
        return false;
    index_dumps(catalog);
    link_warnings(catalog);
    return frame_names_find(catalog, options, workers, warnings, error) &&
           locations_build(catalog, options, workers, error);
}

void catalog_free(struct catalog *catalog)
{
    frame_table_free(&catalog->names);
    free(catalog->processes.items);
    free(catalog->threads.items);
    free(catalog->heaps.items);
    free(catalog->dumps.items);
    free(catalog->java_labels.items);
    free(catalog->perf_events.items);
    free(catalog->contents.items);
    free(catalog->warnings.items);
    table_free(&catalog->statistics);
    dictionary_free(&catalog->dictionary);
    free(catalog->stacks.items);
    arena_free(&catalog->stack_locations);
}

int64_t catalog_statistic(const struct catalog *catalog, uint32_t process, const char *name)
{
    struct statistic_key key = {process,
                                string_pool_find(&catalog->names.strings, span_of_text(name))};
    const struct indexed_statistic *found = table_find(&catalog->statistics, &key);
    return found ? found->value : 0;
}

void catalog_append_process(const struct catalog *catalog, uint32_t process, struct buffer *out)
{
    const struct process *row = &catalog->processes.items[process].row;
    buffer_printf(out, "pid %" PRIu32, row->pid);
    if (row->name[0])
        buffer_printf(out, " (%s)", row->name);
}
