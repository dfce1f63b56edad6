#include "database/import_samples.h"

#include "database/import_callsites.h"
#include "store/records.h"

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

/* Until they are stored, its totals are those of its own records. */
struct imported_dump {
    struct dump row;
    int64_t packet_order;
    uint32_t node_count;
};

struct imported_node {
    uint32_t dump;
    uint32_t position; /* in that dump */
    uint32_t depth;
};

struct sample_import {
    struct database_reader *reader;
    struct store *store;
    struct imported_callsites callsites;
    ARRAY(struct imported_heap) heaps;
    ARRAY(struct imported_dump) dumps;
    ARRAY(struct imported_node) nodes;
    struct record_writer dump_records;
    struct record_writer perf_records;
    int64_t grand_total; /* see struct dump */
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
    return array_append(&import->heaps, (struct imported_heap){heap.process, heap.kind, 0, 0}) &&
           store_insert(import->store, STORE_HEAPS, &heap, import->reader->error);
}

static bool take_dump(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    struct imported_heap *heap = &import->heaps.items[row[0].small];
    uint32_t number = row[1].small;
    struct imported_dump dump = {.row = {.heap = row[0].small,
                                         .number = ++heap->dump_count,
                                         .timestamp_ns = row[3].integer,
                                         .packet_time_ns = row[4].integer,
                                         .sampling_interval_bytes = row[5].integer,
                                         .changed = row[6].small,
                                         .stands_alone = row[7].small,
                                         .records = (uint32_t)import->dumps.count},
                                 .packet_order = row[2].integer};
    const struct dump *before =
        import->dumps.count > 0 ? &import->dumps.items[import->dumps.count - 1].row : &dump.row;
    if (dump.row.heap < before->heap || number <= heap->last_number ||
        (dump.row.heap == before->heap && dump.row.timestamp_ns < before->timestamp_ns))
        return reader_refuse(import->reader,
                             "dumps must come in order of heap_id, then of number, from 1, and "
                             "timestamp_ns must not fall within a heap");
    if (heap->kind == T2P_KIND_JAVA_HEAP && !dump.row.stands_alone)
        return reader_refuse(import->reader, "stands_alone must be 1 in a Java heap");
    /* A Java dump keeps its time as it is if no clock snapshot can place it. */
    if (heap->kind == T2P_KIND_HEAP && dump.row.packet_time_ns < 0)
        return reader_refuse(import->reader, "packet_time_ns is negative");
    heap->last_number = number;
    return array_append(&import->dumps, dump);
}

static bool add_record(struct sample_import *import, uint32_t dump, enum t2p_kind kind,
                       const void *record, size_t size)
{
    struct record_writer *writer = &import->dump_records;
    if (import->heaps.items[import->dumps.items[dump].row.heap].kind != kind)
        return reader_refuse(import->reader, "dump_id is a dump of another kind of heap");
    if (dump != writer->key && !records_flush(writer, import->reader->error))
        return false;
    writer->key = dump;
    return records_append(writer, record, size, import->reader->error);
}

static bool take_heap_change(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    uint32_t callstack;
    if (!imported_callsites_use(&import->callsites, row[1].small, &callstack))
        return false;
    for (size_t i = 2; i <= 6; i++) {
        if (!reader_add_up(import->reader, &import->grand_total, row[i].integer))
            return false;
    }
    struct heap_change change = {callstack,      row[2].integer, row[3].integer,
                                 row[4].integer, row[5].integer, row[6].integer};
    struct dump *dump = &import->dumps.items[row[0].small].row;
    dump->allocated_count += change.allocated_count;
    dump->allocated_bytes += change.allocated_bytes;
    dump->live_count += change.allocated_count - change.freed_count;
    dump->live_bytes += change.allocated_bytes - change.freed_bytes;
    return add_record(import, row[0].small, T2P_KIND_HEAP, &change, sizeof change);
}

static bool take_java_node(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    struct imported_dump *dump = &import->dumps.items[row[0].small];
    struct imported_node parent = {row[0].small, NO_INDEX, 0};
    if (!row[1].is_null)
        parent = import->nodes.items[row[1].small];
    struct imported_node node = {row[0].small, dump->node_count++, parent.depth + 1};
    if (parent.dump != node.dump)
        return reader_refuse(import->reader, "its parent is in another dump");
    if (node.depth > MAX_JAVA_NODE_DEPTH)
        return reader_refuse(import->reader, "its path is longer than %d nodes",
                             MAX_JAVA_NODE_DEPTH);

    struct java_node record = {parent.position, row[2].small, row[3].integer, row[4].integer};
    if (!reader_add_up(import->reader, &import->object_total, record.count) ||
        !reader_add_up(import->reader, &import->grand_total, record.size_bytes) ||
        !add_record(import, node.dump, T2P_KIND_JAVA_HEAP, &record, sizeof record))
        return false;
    dump->row.live_count = dump->row.allocated_count += record.count;
    dump->row.live_bytes = dump->row.allocated_bytes += record.size_bytes;
    return array_append(&import->nodes, node);
}

static bool take_perf_sample(void *context, const struct field_value *row)
{
    struct sample_import *import = context;
    struct perf_sample sample = {row[0].integer, 0, row[1].small, row[3].small, row[4].small, 1, 1};
    return imported_callsites_use(&import->callsites, row[2].small, &sample.callstack) &&
           perf_samples_append(&import->perf_records, &sample, import->reader->error);
}

static const struct table_reading readings[] = {
    {DATABASE_HEAPS, take_heap,
     .fields = {ID_FIELD("process_id", PROCESSES), FIELD("kind", TEXT), FIELD("name", TEXT),
                FIELD("file_label", TEXT), FIELD("has_idle_size", FLAG)}},
    {DATABASE_DUMPS, take_dump,
     .fields = {ID_FIELD("heap_id", HEAPS), FIELD("number", 32_BITS),
                FIELD("packet_order", INTEGER), FIELD("timestamp_ns", INTEGER),
                FIELD("packet_time_ns", INTEGER), FIELD("sampling_interval_bytes", AMOUNT),
                FIELD("is_changed", FLAG), FIELD("stands_alone", FLAG)}},
    {DATABASE_HEAP_CHANGES, take_heap_change,
     .fields = {ID_FIELD("dump_id", DUMPS), ID_FIELD("callsite_id", CALLSITES),
                FIELD("allocated_count", AMOUNT), FIELD("allocated_bytes", AMOUNT),
                FIELD("freed_count", AMOUNT), FIELD("freed_bytes", AMOUNT),
                FIELD("idle_bytes", AMOUNT)}},
    {DATABASE_JAVA_NODES, take_java_node,
     .fields = {ID_FIELD("dump_id", DUMPS), OPTIONAL_ID_FIELD("parent_id", JAVA_NODES),
                ID_FIELD("label_id", JAVA_LABELS), FIELD("live_count", AMOUNT),
                FIELD("live_bytes", AMOUNT)}},
    {DATABASE_PERF_SAMPLES, take_perf_sample,
     .fields = {FIELD("time_ns", AMOUNT), ID_FIELD("thread_id", THREADS),
                ID_FIELD("callsite_id", CALLSITES), ID_FIELD("event_id", PERF_EVENTS),
                FIELD("cpu", 32_BITS)}},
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
           store_insert(import->store, STORE_WARNINGS, &warning, import->reader->error);
}

static int compare_packet_times(const void *a, const void *b)
{
    const struct imported_dump *left = a, *right = b;
    if (left->row.packet_time_ns != right->row.packet_time_ns)
        return COMPARE(left->row.packet_time_ns, right->row.packet_time_ns);
    if (left->packet_order != right->packet_order)
        return COMPARE(left->packet_order, right->packet_order);
    return COMPARE(left->row.records, right->row.records);
}

static int compare_places(const void *a, const void *b)
{
    const struct imported_dump *left = a, *right = b;
    return COMPARE(left->row.records, right->row.records);
}

static bool store_dumps(struct sample_import *import)
{
    array_sort(&import->dumps, compare_packet_times);
    for (uint32_t i = 0; i < import->dumps.count; i++)
        import->dumps.items[i].row.order = i;
    array_sort(&import->dumps, compare_places);
    for (size_t i = 0; i < import->dumps.count; i++) {
        struct dump *dump = &import->dumps.items[i].row;
        if (dump->number > 1)
            dump_add_totals(dump, &import->dumps.items[i - 1].row);
        if (!store_insert(import->store, STORE_DUMPS, dump, import->reader->error))
            return false;
    }
    return true;
}

bool import_samples(struct database_reader *reader, struct store *store)
{
    struct sample_import import = {
        .reader = reader,
        .store = store,
        .callsites.reader = reader,
        .dump_records = {.store = store, .table = STORE_DUMP_RECORDS},
        .perf_records = {.store = store, .table = STORE_PERF_SAMPLES},
    };
    bool ok = imported_callsites_read(&import.callsites);
    for (size_t i = 0; ok && i < COUNT_OF(readings); i++)
        ok = reader_read_table(reader, &readings[i], &import);
    for (uint32_t i = 0; ok && i < import.heaps.count; i++)
        ok = check_numbers(&import, i);
    ok = ok && records_flush(&import.dump_records, reader->error) &&
         records_flush(&import.perf_records, reader->error) && store_dumps(&import) &&
         imported_callsites_store(&import.callsites, store);

    imported_callsites_free(&import.callsites);
    free(import.heaps.items);
    free(import.dumps.items);
    free(import.nodes.items);
    records_free(&import.dump_records);
    records_free(&import.perf_records);
    return ok;
}
