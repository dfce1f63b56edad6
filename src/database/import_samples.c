#include "database/import_samples.h"

#include "database/import_callsites.h"

enum {
    /* Below the deepest objects come the frame that folds the rest, a class and its native size. */
    MAX_JAVA_NODE_DEPTH = MAX_JAVA_TREE_DEPTH + 3,
};

struct imported_heap {
    uint32_t process;
    uint32_t kind;
    uint32_t dump_count;
    uint32_t last_number;
};

struct imported_node {
    uint32_t dump;
    uint32_t position; /* in that dump */
    uint32_t depth;
};

struct sample_import {
    struct database_reader *reader;
    struct recorder *recorder;
    struct imported_callsites callsites;
    ARRAY(struct imported_heap) heaps;
    index_array node_counts; /* by dump */
    index_array events;      /* by row: rows of one name are one event */
    ARRAY(struct imported_node) nodes;
    int64_t object_total;
};

static bool is_safe_label(const char *label)
{
    size_t size =
        strspn(label, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-");
    return label[size] == '\0' && size <= MAX_FILE_LABEL_BYTES;
}

static bool take_heap(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    bool is_java = strcmp(row[1].text, DATABASE_KIND_JAVA_HEAP) == 0;
    struct heap heap = {row[0].small, is_java ? T2P_KIND_JAVA_HEAP : T2P_KIND_HEAP, row[2].text,
                        row[3].text, row[4].small};
    if (!is_java && strcmp(row[1].text, DATABASE_KIND_HEAP) != 0)
        return reader_refuse(import->reader, "kind is neither '%s' nor '%s'", DATABASE_KIND_HEAP,
                             DATABASE_KIND_JAVA_HEAP);
    if (is_java && (heap.name[0] || heap.has_idle_size))
        return reader_refuse(import->reader, "a Java heap has no name and no idle size");
    if (!is_safe_label(heap.file_label))
        return reader_refuse(import->reader,
                             "file_label must be at most %d letters, digits, '.', '_' or '-'",
                             MAX_FILE_LABEL_BYTES);
    uint32_t id;
    return array_append(&import->heaps, (struct imported_heap){heap.process, heap.kind, 0, 0}) &&
           recorder_restore_heap(import->recorder, &heap, &id);
}

static bool take_dump(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    struct imported_heap *heap = &import->heaps.items[row[0].small];
    uint32_t number = row[1].small;
    struct dump dump = {.heap = row[0].small,
                        .order = row[2].small,
                        .timestamp_ns = row[3].integer,
                        .packet_time_ns = row[4].integer,
                        .sampling_interval_bytes = row[5].integer,
                        .changed = row[6].small,
                        .stands_alone = row[7].small};
    uint32_t id = (uint32_t)import->node_counts.count;
    const struct dump *before = id > 0 ? recorder_dump_at(import->recorder, id - 1) : &dump;
    if (dump.heap < before->heap || number <= heap->last_number ||
        (dump.heap == before->heap && dump.timestamp_ns < before->timestamp_ns))
        return reader_refuse(import->reader,
                             "dumps must come in order of heap_id, then of number, from 1, and "
                             "timestamp_ns must not fall within a heap");
    if (heap->kind == T2P_KIND_JAVA_HEAP && !dump.stands_alone)
        return reader_refuse(import->reader, "stands_alone must be 1 in a Java heap");
    /* A Java dump keeps its time as it is if no clock snapshot can place it. */
    if (heap->kind == T2P_KIND_HEAP && dump.packet_time_ns < 0)
        return reader_refuse(import->reader, "packet_time_ns is negative");
    heap->last_number = number;
    heap->dump_count++;
    return array_append(&import->node_counts, 0) && recorder_dump(import->recorder, &dump, &id);
}

static bool reopen_dump(struct sample_import *import, uint32_t dump, enum t2p_kind kind)
{
    if (import->heaps.items[recorder_dump_at(import->recorder, dump)->heap].kind != kind)
        return reader_refuse(import->reader, "dump_id is a dump of another kind of heap");
    return recorder_reopen_dump(import->recorder, dump);
}

static bool reserve(struct sample_import *import, int64_t amount)
{
    return recorder_reserve(import->recorder, (uint64_t)amount) ||
           reader_refuse(import->reader, "the amounts are too large to add up");
}

static bool take_heap_change(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    uint32_t callstack;
    if (!imported_callsites_use(&import->callsites, row[1].small, &callstack))
        return false;
    for (size_t i = 2; i <= 6; i++) {
        if (!reserve(import, row[i].integer))
            return false;
    }
    struct heap_change change = {callstack,      row[2].integer, row[3].integer,
                                 row[4].integer, row[5].integer, row[6].integer};
    return reopen_dump(import, row[0].small, T2P_KIND_HEAP) &&
           recorder_heap_change(import->recorder, &change);
}

static bool take_java_node(void *context, const struct field_value *row)
{
    struct sample_import *import = context;

    struct imported_node parent = {row[0].small, NO_INDEX, 0};
    if (!row[1].is_null)
        parent = import->nodes.items[row[1].small];
    struct imported_node node = {row[0].small, import->node_counts.items[row[0].small]++,
                                 parent.depth + 1};
    if (parent.dump != node.dump)
        return reader_refuse(import->reader, "its parent is in another dump");
    if (node.depth > MAX_JAVA_NODE_DEPTH)
        return reader_refuse(import->reader, "its path is longer than %d nodes",
                             MAX_JAVA_NODE_DEPTH);

    struct java_node record = {parent.position, row[2].small, row[3].integer, row[4].integer};
    return reader_add_up(import->reader, &import->object_total, record.count) &&
           reserve(import, record.size_bytes) &&
           reopen_dump(import, node.dump, T2P_KIND_JAVA_HEAP) &&
           recorder_java_node(import->recorder, &record) && array_append(&import->nodes, node);
}

static bool take_perf_event(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    struct recorder *recorder = import->recorder;
    struct event_key key = {.period = (uint64_t)row[4].integer,
                            .flags = EVENT_HAS_OWN_RATE | row[2].small * EVENT_IS_CPU_TIME |
                                     row[5].small * EVENT_IS_OFF_CPU |
                                     row[6].small * EVENT_WEIGHT_IS_OPTIONAL};
    uint32_t event;
    return recorder_string(recorder, span_of_text(row[0].text), &key.name) &&
           recorder_string(recorder, span_of_text(row[3].text), &key.unit) &&
           recorder_event(recorder, &key, &event) &&
           recorder_add_rate(recorder, event, row[1].text) && array_append(&import->events, event);
}

static bool take_perf_sample(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    struct perf_sample sample = {.time_ns = row[0].integer,
                                 .thread = row[1].small,
                                 .event = import->events.items[row[3].small],
                                 .cpu = row[4].small,
                                 .count = row[5].integer,
                                 .weight = row[6].integer};
    return imported_callsites_use(&import->callsites, row[2].small, &sample.callstack) &&
           recorder_sample(import->recorder, &sample);
}

static const struct table_reading readings[] = {
    {DATABASE_HEAPS, .take_row = take_heap,
     .fields = {ID_FIELD("process_id", PROCESSES), FIELD("kind", TEXT), FIELD("name", TEXT),
                FIELD("file_label", TEXT), FIELD("has_idle_size", FLAG)}},
    {DATABASE_DUMPS, .take_row = take_dump,
     .fields = {ID_FIELD("heap_id", HEAPS), FIELD("number", 32_BITS),
                FIELD("packet_order", INTEGER), FIELD("timestamp_ns", INTEGER),
                FIELD("packet_time_ns", INTEGER), FIELD("sampling_interval_bytes", AMOUNT),
                FIELD("is_changed", FLAG), FIELD("stands_alone", FLAG)}},
    {DATABASE_HEAP_CHANGES, .take_row = take_heap_change,
     .fields = {ID_FIELD("dump_id", DUMPS), ID_FIELD("callsite_id", CALLSITES),
                FIELD("allocated_count", AMOUNT), FIELD("allocated_bytes", AMOUNT),
                FIELD("freed_count", AMOUNT), FIELD("freed_bytes", AMOUNT),
                FIELD("idle_bytes", AMOUNT)}},
    {DATABASE_JAVA_NODES, .take_row = take_java_node,
     .fields = {ID_FIELD("dump_id", DUMPS), OPTIONAL_ID_FIELD("parent_id", JAVA_NODES),
                ID_FIELD("label_id", JAVA_LABELS), FIELD("live_count", AMOUNT),
                FIELD("live_bytes", AMOUNT)}},
    {DATABASE_PERF_EVENTS, .take_row = take_perf_event,
     .fields = {FIELD("name", TEXT), FIELD("rate", TEXT), FIELD("is_cpu_time", FLAG),
                NEW_FIELD("unit", TEXT, "''"), NEW_FIELD("period", INTEGER, "0"),
                NEW_FIELD("is_off_cpu", FLAG, "0"), NEW_FIELD("is_weight_optional", FLAG, "0")}},
    {DATABASE_PERF_SAMPLES, .take_row = take_perf_sample,
     .fields = {FIELD("time_ns", AMOUNT), ID_FIELD("thread_id", THREADS),
                ID_FIELD("callsite_id", CALLSITES), ID_FIELD("event_id", PERF_EVENTS),
                OPTIONAL_FIELD("cpu", 32_BITS), NEW_FIELD("samples", AMOUNT, "1"),
                NEW_FIELD("weight", AMOUNT, "1")}},
};

/* The store numbers a heap's dumps without gaps. */
static bool check_numbers(struct sample_import *import, uint32_t index)
{
    const struct imported_heap *heap = &import->heaps.items[index];
    reader_point_at(import->reader, DATABASE_HEAPS, index);
    if (heap->dump_count == 0)
        return reader_refuse(import->reader, "the heap has no dump");
    struct warning warning = {heap->process, heap->kind, false,
                              "some dumps were left out of the database, so the rest are numbered "
                              "from 1 again"};
    return heap->last_number == heap->dump_count ||
           recorder_row(import->recorder, STORE_WARNINGS, &warning, NULL);
}

bool import_samples(struct database_reader *reader, struct recorder *recorder)
{
    struct sample_import import = {
        .reader = reader, .recorder = recorder, .callsites.reader = reader};
    bool ok = imported_callsites_read(&import.callsites);
    for (size_t i = 0; ok && i < COUNT_OF(readings); i++)
        ok = reader_read_table(reader, &readings[i], &import);
    for (uint32_t i = 0; ok && i < import.heaps.count; i++)
        ok = check_numbers(&import, i);
    ok = ok && imported_callsites_record(&import.callsites, recorder);

    imported_callsites_free(&import.callsites);
    free(import.heaps.items);
    free(import.node_counts.items);
    free(import.events.items);
    free(import.nodes.items);

    return ok;
}
