#include "profile/trace.h"

#include "profile/frame_names.h"
#include "profile/locations.h"

struct indexed_statistic {
    struct statistic_key {
        uint32_t process;
        uint32_t name; /* in names.strings */
    } key;
    int64_t value;
};

static bool load_statistics(struct trace *trace, struct error *error)
{
    trace->statistics = TABLE_OF(struct indexed_statistic);
    struct scan scan = store_scan(trace->store, STORE_STATISTICS, error);
    bool ok = true;
    for (struct statistic row; ok && scan_next(&scan, &row);) {
        struct statistic_key key = {
            row.process, string_pool_intern(&trace->names.strings, span_of_text(row.name))};
        struct indexed_statistic *indexed = table_intern(&trace->statistics, &key, NULL);
        ok = indexed && key.name != NO_INDEX;
        if (ok)
            indexed->value = row.value;
    }
    return scan_end(&scan) && ok;
}

static bool load_rows(struct trace *trace, struct error *error)
{
    struct store *store = trace->store;
    return store_load(store, STORE_PROCESSES, &trace->processes) &&
           store_load(store, STORE_THREADS, &trace->threads) &&
           store_load(store, STORE_HEAPS, &trace->heaps) &&
           store_load(store, STORE_DUMPS, &trace->dumps) &&
           store_load(store, STORE_JAVA_LABELS, &trace->java_labels) &&
           store_load(store, STORE_PERF_EVENTS, &trace->perf_events) &&
           store_load(store, STORE_INPUTS, &trace->formats) &&
           store_load(store, STORE_CONTENTS, &trace->contents) &&
           store_load(store, STORE_WARNINGS, &trace->warnings) && load_statistics(trace, error);
}

static void index_dumps(struct trace *trace)
{
    for (uint32_t i = (uint32_t)trace->dumps.count; i-- > 0;) {
        const struct dump *dump = &trace->dumps.items[i];
        struct trace_heap *heap = &trace->heaps.items[dump->heap];
        heap->first_dump = i;
        heap->dump_count++;
        heap->has_samples |= dump->changed;
    }
}

static void link_warnings(struct trace *trace)
{
    trace->first_warning = NO_INDEX;
    for (size_t i = 0; i < trace->processes.count; i++)
        trace->processes.items[i].first_warning = NO_INDEX;
    for (uint32_t i = (uint32_t)trace->warnings.count; i-- > 0;) {
        struct trace_warning *warning = &trace->warnings.items[i];
        uint32_t *first = warning->row.process == NO_INDEX
                              ? &trace->first_warning
                              : &trace->processes.items[warning->row.process].first_warning;
        warning->next = *first;
        *first = i;
    }
}

bool trace_build(struct trace *trace, struct store *store, const struct t2p_options *options,
                 struct workers *workers, struct error *error)
{
    trace->store = store;
    trace->has_symbol_files = options->symbol_dir_count > 0 || options->symbol_root_count > 0 ||
                              options->breakpad_dir_count > 0 || options->kallsyms;
    if (!load_rows(trace, error))
        return false;
    index_dumps(trace);
    link_warnings(trace);
    return frame_names_find(trace, options, workers, &trace->naming_warnings, error) &&
           locations_build(trace, options, workers, error);
}

void trace_free(struct trace *trace)
{
    frame_table_free(&trace->names);
    free(trace->processes.items);
    free(trace->threads.items);
    free(trace->heaps.items);
    free(trace->dumps.items);
    free(trace->java_labels.items);
    free(trace->perf_events.items);
    free(trace->formats.items);
    free(trace->contents.items);
    free(trace->warnings.items);
    table_free(&trace->statistics);
    warnings_free(&trace->naming_warnings);
    dictionary_free(&trace->dictionary);
    free(trace->stacks.items);
    arena_free(&trace->stack_locations);
}

int64_t trace_statistic(const struct trace *trace, uint32_t process, const char *name)
{
    struct statistic_key key = {process,
                                string_pool_find(&trace->names.strings, span_of_text(name))};
    const struct indexed_statistic *found = table_find(&trace->statistics, &key);
    return found ? found->value : 0;
}

void trace_append_process(const struct trace *trace, uint32_t process, struct buffer *out)
{
    const struct process *row = &trace->processes.items[process].row;
    process_describe(out, row->pid, row->name);
}

const char *trace_other_format(const struct trace *trace)
{
    for (size_t i = 0; i < trace->formats.count; i++) {
        if (strcmp(trace->formats.items[i].name, PERFETTO_FORMAT) == 0)
            return NULL;
    }
    return trace->formats.count > 0 ? trace->formats.items[0].name : NULL;
}
