#include "import/perf_data/record_queue.h"

void record_queue_free(struct record_queue *queue)
{
    free(queue->records.items);
    buffer_free(&queue->bytes);
    buffer_free(&queue->spare);
}

static int compare_records(const void *left, const void *right)
{
    const struct queued_record *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->start, b->start);
}

static void sort_records(struct record_queue *queue)
{
    const struct queued_record *records = queue->records.items;
    for (size_t i = 1; i < queue->records.count; i++) {
        if (records[i].time < records[i - 1].time) {
            array_sort(&queue->records, compare_records);
            return;
        }
    }
}

/* The records are sorted. */
static bool deliver_first(struct record_queue *queue, size_t count)
{
    struct queued_record *records = queue->records.items;
    for (size_t i = 0; i < count; i++) {
        if (!queue->deliver(queue->context,
                            (struct span){queue->bytes.data + records[i].start, records[i].size}))
            return false;
    }
    if (count == 0)
        return true;
    struct buffer kept = queue->spare;
    kept.size = 0;
    queue->records.count -= count;
    for (size_t i = 0; i < queue->records.count; i++) {
        struct queued_record record = records[count + i];
        records[i] = (struct queued_record){record.time, (uint32_t)kept.size, record.size};
        buffer_append(&kept, queue->bytes.data + record.start, record.size);
    }
    queue->spare = queue->bytes;
    queue->bytes = kept;
    return !kept.failed;
}

bool record_queue_add(struct record_queue *queue, uint64_t time, size_t start)
{
    struct queued_record record = {time, (uint32_t)start, (uint32_t)(queue->bytes.size - start)};
    if (queue->bytes.failed || !array_append(&queue->records, record))
        return false;
    if (time > queue->latest_time)
        queue->latest_time = time;
    if (queue->bytes.size < queue->most_bytes)
        return true;
    sort_records(queue);
    return deliver_first(queue, (queue->records.count + 1) / 2);
}

bool record_queue_end_round(struct record_queue *queue)
{
    sort_records(queue);
    size_t count = 0;
    while (count < queue->records.count && queue->records.items[count].time <= queue->round_time)
        count++;
    queue->round_time = queue->latest_time;
    return deliver_first(queue, count);
}

bool record_queue_drain(struct record_queue *queue)
{
    sort_records(queue);
    return deliver_first(queue, queue->records.count);
}
