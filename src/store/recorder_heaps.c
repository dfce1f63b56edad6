/* Heaps and their dumps. At the end, the dumps are put in order, numbered and totalled. */
#include "store/recorder_parts.h"

static struct recorded_heap *heap_at(const struct recorder *recorder, size_t heap)
{
    return table_at(&recorder->heaps, heap);
}

bool recorder_heap(struct recorder *recorder, struct heap_key key, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&recorder->heaps, &key, id, &added))
        return false;
    if (added)
        *heap_at(recorder, *id) =
            (struct recorded_heap){key, key.process, key.name, key.name, false};
    return true;
}

const struct heap_key *recorder_heap_key(const struct recorder *recorder, uint32_t heap)
{
    return &heap_at(recorder, heap)->key;
}

bool recorder_restore_heap(struct recorder *recorder, const struct heap *row, uint32_t *id)
{
    struct heap_key unlike_any = {NO_INDEX, row->kind, (uint32_t)recorder->heaps.count};
    if (!recorder_heap(recorder, unlike_any, id))
        return false;
    struct recorded_heap *heap = heap_at(recorder, *id);
    heap->process = row->process;
    heap->has_idle_size = row->has_idle_size;
    return recorder_string(recorder, span_of_text(row->name), &heap->name) &&
           recorder_string(recorder, span_of_text(row->file_label), &heap->file_label);
}

void recorder_expect_idle_size(struct recorder *recorder, uint32_t heap)
{
    heap_at(recorder, heap)->has_idle_size = true;
}

bool recorder_reopen_dump(struct recorder *recorder, uint32_t id)
{
    if (recorder->dump_records.key != id &&
        !records_flush(&recorder->dump_records, recorder->error))
        return false;
    recorder->has_reopened_dump = true;
    recorder->dump_records.key = id;
    return true;
}

/* Where the totals of the next record go. */
static struct dump *open_dump(struct recorder *recorder)
{
    return recorder->has_reopened_dump ? recorder_dump_at(recorder, recorder->dump_records.key)
                                       : &recorder->open_dump;
}

bool recorder_heap_change(struct recorder *recorder, const struct heap_change *change)
{
    struct dump *dump = open_dump(recorder);
    dump->allocated_count += change->allocated_count;
    dump->allocated_bytes += change->allocated_bytes;
    dump->live_count += heap_change_live_count(change);
    dump->live_bytes += heap_change_live_bytes(change);
    recorder->open_dump_has_idle_size |= change->idle_bytes > 0;
    return records_append(&recorder->dump_records, change, sizeof *change, recorder->error);
}

bool recorder_java_node(struct recorder *recorder, const struct java_node *node)
{
    struct dump *dump = open_dump(recorder);
    dump->live_count = dump->allocated_count += node->count;
    dump->live_bytes = dump->allocated_bytes += node->size_bytes;
    return records_append(&recorder->dump_records, node, sizeof *node, recorder->error);
}

bool recorder_dump(struct recorder *recorder, const struct dump *dump, uint32_t *id)
{
    if (!records_flush(&recorder->dump_records, recorder->error))
        return false;
    struct dump row = *dump;
    row.records = *id = recorder->dump_records.key++;
    row.allocated_count = recorder->open_dump.allocated_count;
    row.allocated_bytes = recorder->open_dump.allocated_bytes;
    row.live_count = recorder->open_dump.live_count;
    row.live_bytes = recorder->open_dump.live_bytes;
    heap_at(recorder, row.heap)->has_idle_size |= recorder->open_dump_has_idle_size;
    recorder->open_dump = (struct dump){0};
    recorder->open_dump_has_idle_size = false;
    return array_append(&recorder->dumps, row);
}

static bool write_heap(struct recorder *recorder, const struct recorded_heap *heap)
{
    char label[MAX_FILE_LABEL_BYTES + 1];
    file_label_of(string_pool_span(&recorder->strings, heap->file_label), label);
    struct heap row = {heap->process, heap->key.kind, recorder_text(recorder, heap->name), label,
                       heap->has_idle_size};
    return row.name && recorder_insert(recorder, STORE_HEAPS, &row);
}

static int compare_packet_times(const void *a, const void *b)
{
    const struct dump *left = a, *right = b;
    if (left->packet_time_ns != right->packet_time_ns)
        return COMPARE(left->packet_time_ns, right->packet_time_ns);
    if (left->order != right->order)
        return COMPARE(left->order, right->order);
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

/* Turns the totals of a dump's own records into the heap's. */
static void add_earlier_totals(struct dump *dump, const struct dump *before)
{
    if (dump->stands_alone)
        return;
    dump->allocated_count += before->allocated_count;
    dump->allocated_bytes += before->allocated_bytes;
    dump->live_count += before->live_count;
    dump->live_bytes += before->live_bytes;
}

bool recorder_write_heaps(struct recorder *recorder)
{
    if (!records_flush(&recorder->dump_records, recorder->error))
        return false;
    for (size_t i = 0; i < recorder->heaps.count; i++) {
        if (!write_heap(recorder, heap_at(recorder, i)))
            return false;
    }
    array_sort(&recorder->dumps, compare_packet_times);
    for (uint32_t i = 0; i < recorder->dumps.count; i++)
        recorder->dumps.items[i].order = i;
    array_sort(&recorder->dumps, compare_within_heaps);

    struct dump before = {.heap = NO_INDEX};
    for (size_t i = 0; i < recorder->dumps.count; i++) {
        struct dump dump = recorder->dumps.items[i];
        if (dump.heap != before.heap)
            before = (struct dump){0};
        dump.number = before.number + 1;
        add_earlier_totals(&dump, &before);
        /* A dump that stands alone replaces all before it, even those of another recording. */
        dump.changed |= dump.allocated_bytes != before.allocated_bytes ||
                        dump.allocated_count != before.allocated_count;
        if (!recorder_insert(recorder, STORE_DUMPS, &dump))
            return false;
        before = dump;
    }
    return true;
}
