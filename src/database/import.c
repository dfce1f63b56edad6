/* The tables whose rows are recorded one for one. A row's id in the store is its place. */
#include "database/import.h"

#include "database/import_java.h"
#include "database/import_samples.h"
#include "store/statistics.h"

struct import {
    struct database_reader reader;
    struct recorder recorder;
    uint32_t process_count;
    uint32_t thread_count;
    uint64_t symbol_floor; /* the least frame and rank that the next symbol may have */
    int64_t packets;
    int64_t packet_bytes;
};

static bool insert(struct import *import, enum store_table table, const void *row)
{
    return recorder_row(&import->recorder, table, row, NULL);
}

/* Each row is a generation of its own, so that two with one pid stay apart. */
static bool take_process(void *context, const struct field_value *row)
{
    struct import *import = context;
    struct recorder *recorder = &import->recorder;
    struct process_key key = {row[1].small, row[0].small, import->process_count++};
    uint32_t process, name, package;
    if (!recorder_process(recorder, key, &process) ||
        !recorder_string(recorder, span_of_text(row[2].text), &name) ||
        !recorder_string(recorder, span_of_text(row[3].text), &package))
        return false;
    recorder_name_process(recorder, process, name);
    recorder_name_package(recorder, process, package);
    return true;
}

static bool take_thread(void *context, const struct field_value *row)
{
    struct import *import = context;
    struct thread_key key = {row[0].small, row[1].small, import->thread_count++};
    uint32_t thread, name;
    if (!recorder_thread(&import->recorder, key, &thread) ||
        !recorder_string(&import->recorder, span_of_text(row[2].text), &name))
        return false;
    recorder_name_thread(&import->recorder, thread, name);
    return true;
}

static bool take_mapping(void *import, const struct field_value *row)
{
    struct mapping mapping = {.path = row[0].text,
                              .build_id = row[1].text,
                              .start = (uint64_t)row[2].integer,
                              .end = (uint64_t)row[3].integer,
                              .start_offset = (uint64_t)row[4].integer,
                              .exact_offset = (uint64_t)row[5].integer,
                              .has_exact_offset = !row[5].is_null,
                              .load_bias = (uint64_t)row[6].integer,
                              .has_file_offsets = row[7].small,
                              .may_be_local = row[8].small};
    return insert(import, STORE_MAPPINGS, &mapping);
}

static bool take_frame(void *import, const struct field_value *row)
{
    struct frame frame = {row[0].small, (uint64_t)row[1].integer, row[2].text, row[3].text};
    return insert(import, STORE_FRAMES, &frame);
}

static bool take_symbol(void *context, const struct field_value *row)
{
    struct import *import = context;
    uint64_t place = (uint64_t)row[0].small << 32 | (UINT32_MAX - row[1].small);
    if (place < import->symbol_floor)
        return reader_refuse(&import->reader, "another row has this frame_id and inline_depth");
    import->symbol_floor = place + 1;
    return insert(import, STORE_FRAME_SYMBOLS,
                  &(struct frame_symbol){row[0].small, row[2].text, row[3].text, row[4].small});
}

static bool take_java_class(void *import, const struct field_value *row)
{
    return insert(import, STORE_JAVA_CLASSES,
                  &(struct java_class){row[0].small, row[1].text, row[2].text, row[3].text});
}

static bool take_java_label(void *import, const struct field_value *row)
{
    return insert(import, STORE_JAVA_LABELS,
                  &(struct java_label){row[0].small, row[1].text, row[2].small});
}

static bool take_warning(void *import, const struct field_value *row)
{
    uint32_t kinds = row[1].small * T2P_KIND_HEAP | row[2].small * T2P_KIND_PERF |
                     row[3].small * T2P_KIND_JAVA_HEAP;
    return insert(import, STORE_WARNINGS,
                  &(struct warning){row[0].small, kinds, row[4].small, row[5].text});
}

static bool take_statistic(void *context, const struct field_value *row)
{
    struct recorder *recorder = &((struct import *)context)->recorder;
    const char *name = row[1].text;
    if (row[0].is_null && (strcmp(name, STAT_START_NS) == 0 || strcmp(name, STAT_END_NS) == 0))
        recorder_cover_time(recorder, row[2].integer);
    return recorder_statistic(recorder, row[0].small, name, (uint64_t)row[2].integer);
}

static bool take_input(void *import, const struct field_value *row)
{
    return insert(import, STORE_INPUTS, &(struct input_format){row[0].text});
}

static bool take_unwinding_time(void *import, const struct field_value *row)
{
    int64_t limit = row[1].is_null ? INT64_MAX : row[1].integer;
    return insert(import, STORE_UNWIND_BUCKETS,
                  &(struct unwind_bucket){row[0].small, limit, row[2].integer});
}

static bool take_packet_type(void *context, const struct field_value *row)
{
    struct import *import = context;
    struct content content = {row[0].text, row[1].integer, row[2].integer};
    return reader_add_up(&import->reader, &import->packets, content.packets) &&
           reader_add_up(&import->reader, &import->packet_bytes, content.bytes) &&
           insert(import, STORE_CONTENTS, &content);
}

static const struct table_reading readings[] = {
    {DATABASE_PROCESSES, .take_row = take_process,
     .fields = {FIELD("pid", 32_BITS), FIELD("machine", 32_BITS), FIELD("name", TEXT),
                FIELD("package", TEXT)}},
    {DATABASE_THREADS, .take_row = take_thread,
     .fields = {ID_FIELD("process_id", PROCESSES), FIELD("tid", 32_BITS), FIELD("name", TEXT)}},
    {DATABASE_MAPPINGS, .take_row = take_mapping,
     .fields = {FIELD("path", TEXT), FIELD("build_id", TEXT), FIELD("start_address", INTEGER),
                FIELD("end_address", INTEGER), FIELD("start_offset", INTEGER),
                OPTIONAL_FIELD("exact_offset", INTEGER), FIELD("load_bias", INTEGER),
                NEW_FIELD("has_file_offsets", FLAG, "0"), NEW_FIELD("may_be_local", FLAG, "0")}},
    {DATABASE_FRAMES, .take_row = take_frame,
     .fields = {ID_FIELD("mapping_id", MAPPINGS), FIELD("rel_pc", INTEGER),
                FIELD("recorded_name", TEXT), FIELD("deobfuscated_name", TEXT)}},
    {DATABASE_SYMBOLS, .take_row = take_symbol,
     .fields = {ID_FIELD("frame_id", FRAMES), FIELD("inline_depth", 32_BITS),
                FIELD("linkage_name", TEXT), FIELD("file", TEXT), FIELD("line", 32_BITS)},
     .order = "frame_id, inline_depth DESC"},
    {DATABASE_JAVA_CLASSES, .take_row = take_java_class,
     .fields = {ID_FIELD("process_id", PROCESSES), FIELD("recorded_name", TEXT),
                FIELD("location", TEXT), FIELD("deobfuscated_name", TEXT)}},
    {DATABASE_JAVA_LABELS, .take_row = take_java_label,
     .fields = {ID_FIELD("class_id", JAVA_CLASSES), FIELD("root_type", TEXT),
                FIELD("is_native", FLAG)}},

    {DATABASE_WARNINGS, .take_row = take_warning,
     .fields = {OPTIONAL_ID_FIELD("process_id", PROCESSES), FIELD("is_about_heap", FLAG),
                FIELD("is_about_perf", FLAG), FIELD("is_about_java_heap", FLAG),
                FIELD("is_damage", FLAG), FIELD("message", TEXT)}},
    {DATABASE_STATISTICS, .take_row = take_statistic,
     .fields = {OPTIONAL_ID_FIELD("process_id", PROCESSES), FIELD("name", TEXT),
                FIELD("value", AMOUNT)}},
    {DATABASE_UNWINDING_TIMES, .take_row = take_unwinding_time,
     .fields = {ID_FIELD("process_id", PROCESSES), OPTIONAL_FIELD("upper_limit_us", AMOUNT),
                FIELD("samples", AMOUNT)}},
    {DATABASE_PACKET_TYPES, .take_row = take_packet_type,
     .fields = {FIELD("name", TEXT), FIELD("packets", AMOUNT), FIELD("bytes", AMOUNT)}},
    {DATABASE_INPUTS, .take_row = take_input, .fields = {FIELD("format", TEXT)},
     .is_new_in_2 = true},
};

bool database_import(struct store *store, struct workers *workers, const char *path,
                     struct error *error)
{
    struct import import = {0};
    bool ok = recorder_init(&import.recorder, store, workers, error) &&
              reader_open(&import.reader, path, error) &&
              (import.reader.version > 1 ||
               insert(&import, STORE_INPUTS, &(struct input_format){PERFETTO_FORMAT}));
    for (size_t i = 0; ok && i < COUNT_OF(readings); i++)
        ok = reader_read_table(&import.reader, &readings[i], &import);
    ok = ok && import_samples(&import.reader, &import.recorder) &&
         import_java_graphs(&import.reader, &import.recorder) && recorder_finish(&import.recorder);
    reader_close(&import.reader);
    recorder_free(&import.recorder);
    return ok;
}
