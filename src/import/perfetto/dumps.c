#include "import/perfetto/dumps.h"

#include "import/perfetto/state.h"

void dumps_init(struct dumps *dumps, struct store *store)
{
    *dumps = (struct dumps){
        .heaps = TABLE_OF(struct recorded_heap),
        .records = {.store = store, .table = STORE_DUMP_RECORDS},
    };
}

void dumps_free(struct dumps *dumps)
{
    table_free(&dumps->heaps);
    free(dumps->dumps.items);
    records_free(&dumps->records);
}

bool dumps_find_heap(struct ingest *ingest, struct heap_key key, uint32_t *heap)
{
    return table_intern_index(&ingest->dumps.heaps, &key, heap, NULL);
}

bool dumps_add(struct ingest *ingest, struct recorded_dump dump)
{
    struct dumps *dumps = &ingest->dumps;
    if (!records_flush(&dumps->records, ingest->error))
        return false;
    dump.row.records = dumps->records.key++;
    return array_append(&dumps->dumps, dump);
}

static bool write_heap(struct ingest *ingest, const struct recorded_heap *heap)
{
    char label[MAX_FILE_LABEL_BYTES + 1] = {0};
    struct span name = string_pool_span(&ingest->strings, heap->key.name);
    for (size_t i = 0; i < name.size && i < sizeof label - 1; i++) {
        uint8_t byte = name.data[i];
        bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        bool is_safe = is_letter || (byte >= '0' && byte <= '9') || byte == '.' || byte == '-';
        label[i] = (char)(is_safe ? byte : '_');
    }
    struct heap row = {heap->key.process, heap->key.kind, ingest_text(ingest, heap->key.name),
                       label, heap->has_idle_size};
    return row.name && ingest_insert(ingest, STORE_HEAPS, &row);
}

static int compare_packet_times(const void *a, const void *b)
{
    const struct dump *left = a, *right = b;
    if (left->packet_time_ns != right->packet_time_ns)
        return COMPARE(left->packet_time_ns, right->packet_time_ns);
    return COMPARE(left->records, right->records);
}

static int compare_within_heaps(const void *a, const void *b)
{
    const struct dump *left = a, *right = b;
    if (left->heap != right->heap)
        return COMPARE(left->heap, right->heap);
    if (left->timestamp_ns != right->timestamp_ns)
        return COMPARE(left->timestamp_ns, right->timestamp_ns);
    return COMPARE(left->order, right->order);
}

/* Every snapshot counts for a dump's time. With none that helps, the time stands as it is. */
static bool settle_times(struct ingest *ingest)
{
    for (size_t i = 0; i < ingest->dumps.dumps.count; i++) {
        struct recorded_dump *dump = &ingest->dumps.dumps.items[i];
        const struct heap_key *heap = &dumps_heap(&ingest->dumps, dump->row.heap)->key;
        bool is_java = heap->kind == T2P_KIND_JAVA_HEAP;
        struct clock_scope scope = {processes_at(ingest, heap->process)->key.machine, 0};
        if (is_java ? !clocks_convert(&ingest->clocks, &dump->timestamp)
                    : !clocks_read(&ingest->clocks, scope, CLOCK_ID_MONOTONIC_COARSE,
                                   (uint64_t)dump->timestamp.ns, &dump->timestamp))
            return false;
        dump->row.timestamp_ns = dump->timestamp.ns;
        if (is_java)
            dump->row.packet_time_ns = dump->timestamp.ns;
    }
    return true;
}

/* Sessions that follow each other add up rightly. Ones that take turns count the same memory. */
static void find_overlaps(struct ingest *ingest)
{
    const struct dumps *dumps = &ingest->dumps;
    for (size_t i = 0; i < dumps->dumps.count; i++) {
        const struct recorded_dump *dump = &dumps->dumps.items[i];
        struct recorded_heap *heap = dumps_heap(dumps, dump->row.heap);
        const struct recorded_dump *before = heap->latest;
        if (before && before->epoch != dump->epoch && !dump->row.stands_alone &&
            (dump->is_sequel || (dump->row.packet_time_ns == before->row.packet_time_ns &&
                                 dump->row.timestamp_ns == before->row.timestamp_ns)))
            processes_at(ingest, heap->key.process)->health.has_overlapping_recordings = true;
        heap->latest = dump;
    }
}

bool dumps_write_rows(struct ingest *ingest)
{
    struct dumps *dumps = &ingest->dumps;
    for (uint32_t i = 0; i < dumps->heaps.count; i++) {
        if (!write_heap(ingest, dumps_heap(dumps, i)))
            return false;
    }
    if (!settle_times(ingest))
        return false;
    array_sort(&dumps->dumps, compare_packet_times);
    for (uint32_t i = 0; i < dumps->dumps.count; i++)
        dumps->dumps.items[i].row.order = i;
    find_overlaps(ingest);
    array_sort(&dumps->dumps, compare_within_heaps);

    struct dump before = {.heap = NO_INDEX};
    for (size_t i = 0; i < dumps->dumps.count; i++) {
        struct dump dump = dumps->dumps.items[i].row;
        if (dump.heap != before.heap)
            before = (struct dump){0};
        dump.number = before.number + 1;
        dump_add_totals(&dump, &before);
        /* A peak also replaces those of other epochs, which its own counters know nothing of. */
        dump.changed |= dump.allocated_bytes != before.allocated_bytes ||
                        dump.allocated_count != before.allocated_count;
        if (!ingest_insert(ingest, STORE_DUMPS, &dump))
            return false;
        before = dump;
    }
    return true;
}
