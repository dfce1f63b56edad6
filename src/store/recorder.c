/* The recorder's life, its strings, and what it is told about the recording as a whole. */
#include "base/text.h"
#include "store/recorder_parts.h"
#include "store/statistics.h"

struct recorded_statistic {
    struct statistic_key {
        uint32_t process;
        uint32_t name;
    } key;
    int64_t value;
};

bool recorder_init(struct recorder *recorder, struct store *store, struct workers *workers,
                   struct error *error)
{
    *recorder = (struct recorder){
        .error = error,
        .workers = workers,
        .store = store,
        .mappings = TABLE_OF_KEYS(struct mapping_key),
        .frames = TABLE_OF_KEYS(struct frame_key),
        .callstacks = TABLE_OF_KEYS(struct digest),
        .processes = TABLE_OF(struct recorded_process),
        .threads = TABLE_OF(struct recorded_thread),
        .events = TABLE_OF(struct recorded_event),
        .heaps = TABLE_OF(struct recorded_heap),
        .statistics = TABLE_OF(struct recorded_statistic),
        .java_classes = TABLE_OF_KEYS(struct java_name_key),
        .java_fields = TABLE_OF_KEYS(struct java_name_key),
        .java_labels = TABLE_OF_KEYS(struct java_label_row_key),
        .dump_records = {.store = store, .table = STORE_DUMP_RECORDS},
        .samples = {.store = store, .table = STORE_PERF_SAMPLES},
    };
    return string_pool_intern(&recorder->strings, span_of_text("")) == EMPTY_STRING;
}

void recorder_free(struct recorder *recorder)
{
    string_pool_free(&recorder->strings);
    free(recorder->texts.items);
    table_free(&recorder->mappings);
    table_free(&recorder->frames);
    table_free(&recorder->callstacks);
    table_free(&recorder->processes);
    table_free(&recorder->threads);
    table_free(&recorder->events);
    table_free(&recorder->heaps);
    table_free(&recorder->statistics);
    table_free(&recorder->java_classes);
    table_free(&recorder->java_fields);
    table_free(&recorder->java_labels);
    free(recorder->dumps.items);
    records_free(&recorder->dump_records);
    records_free(&recorder->samples);
}

bool recorder_build_id(struct recorder *recorder, struct span bytes, uint32_t *id)
{
    struct buffer hex = {0};
    text_append_hex(&hex, bytes);
    bool ok = !hex.failed && recorder_string(recorder, buffer_span(&hex), id);
    buffer_free(&hex);
    return ok;
}

const char *recorder_text(struct recorder *recorder, uint32_t string)
{
    if (!array_extend_to(&recorder->texts, (size_t)string + 1))
        return NULL;
    const char **text = &recorder->texts.items[string];
    if (!*text) {
        struct buffer repaired = {0};
        text_append_repaired(&repaired, string_pool_span(&recorder->strings, string));
        *text = repaired.failed ? NULL : store_text(recorder->store, buffer_span(&repaired));
        buffer_free(&repaired);
    }
    return *text;
}

void recorder_cover_time(struct recorder *recorder, int64_t time_ns)
{
    if (time_ns > recorder->end_ns)
        recorder->end_ns = time_ns;
    if (time_ns > 0 && (time_ns < recorder->start_ns || recorder->start_ns == 0))
        recorder->start_ns = time_ns;
}

/* NULL if memory runs out. */
static int64_t *find_statistic(struct recorder *recorder, uint32_t process, const char *name)
{
    struct statistic_key key = {.process = process};
    if (!recorder_string(recorder, span_of_text(name), &key.name))
        return NULL;
    struct recorded_statistic *statistic = table_intern(&recorder->statistics, &key, NULL);
    return statistic ? &statistic->value : NULL;
}

bool recorder_statistic(struct recorder *recorder, uint32_t process, const char *name,
                        uint64_t amount)
{
    if (amount == 0)
        return true;
    int64_t *value = find_statistic(recorder, process, name);
    if (value)
        *value = (int64_t)saturating_sum((uint64_t)*value, amount);
    return value != NULL;
}

/* Sets a figure of the whole trace, or only raises it. */
static bool settle_statistic(struct recorder *recorder, const char *name, int64_t value,
                             bool is_least)
{
    if (value == 0)
        return true;
    int64_t *figure = find_statistic(recorder, NO_INDEX, name);
    if (figure && (!is_least || *figure < value))
        *figure = value;
    return figure != NULL;
}

static bool write_statistics(struct recorder *recorder)
{
    bool ok = settle_statistic(recorder, STAT_START_NS, recorder->start_ns, false) &&
              settle_statistic(recorder, STAT_END_NS, recorder->end_ns, false) &&
              settle_statistic(recorder, STAT_PERF_SAMPLES, recorder->sample_count, true) &&
              settle_statistic(recorder, STAT_PERF_USED, recorder->sample_count, true);
    for (size_t i = 0; ok && i < recorder->statistics.count; i++) {
        const struct recorded_statistic *statistic = table_at(&recorder->statistics, i);
        struct statistic row = {statistic->key.process,
                                string_pool_text(&recorder->strings, statistic->key.name),
                                statistic->value};
        ok = recorder_insert(recorder, STORE_STATISTICS, &row);
    }
    return ok;
}

bool recorder_vwarn(struct recorder *recorder, struct warning about, const char *format,
                    va_list arguments)
{
    struct buffer text = {0};
    if (about.process != NO_INDEX) {
        const struct recorded_process *process = table_at(&recorder->processes, about.process);
        const char *name = recorder_text(recorder, process->name);
        if (!name)
            return false;
        process_describe(&text, process->key.pid, name);
        buffer_append_text(&text, ": ");
    }
    buffer_vprintf(&text, format, arguments);
    about.text = text.failed ? NULL : text_copy(&recorder->strings, buffer_span(&text));
    buffer_free(&text);
    return about.text && recorder_insert(recorder, STORE_WARNINGS, &about);
}

bool recorder_warn(struct recorder *recorder, struct warning about, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    bool ok = recorder_vwarn(recorder, about, format, arguments);
    va_end(arguments);
    return ok;
}

bool recorder_row(struct recorder *recorder, enum store_table table, const void *row, uint32_t *id)
{
    if (id)
        *id = store_row_count(recorder->store, table);
    return recorder_insert(recorder, table, row);
}

struct scan recorder_scan_deferred(struct recorder *recorder, uint32_t epoch)
{
    return store_scan_key(recorder->store, STORE_DEFERRED_PACKETS, epoch, recorder->error);
}

struct record_writer recorder_scratch(struct recorder *recorder)
{
    return (struct record_writer){
        .store = recorder->store, .table = STORE_SCRATCH, .key = recorder->scratch_count++};
}

struct record_reader recorder_read_scratch(struct recorder *recorder, struct record_writer *scratch)
{
    bool is_whole = records_flush(scratch, recorder->error);
    struct record_reader reader =
        records_of(recorder->store, STORE_SCRATCH, scratch->key, recorder->error);
    reader.scan.failed |= !is_whole;
    return reader;
}

bool recorder_finish(struct recorder *recorder)
{
    return recorder_write_samples(recorder) && recorder_write_tasks(recorder) &&
           recorder_write_heaps(recorder) && write_statistics(recorder);
}
