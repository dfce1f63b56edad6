#include "import/perf_data/record_queue.h"

void record_queue_free(struct record_queue *queue)
{
    free(queue->records.items);
    free(queue->spare.items);
    buffer_free(&queue->bytes[0]);
    buffer_free(&queue->bytes[1]);
}

static const struct queued_record *end_of_run(const struct queued_record *at,
                                              const struct queued_record *end)
{
    while (at < end && ++at < end && at->time >= at[-1].time)
        continue;
    return at;
}

/* Merges each two neighbouring runs. Returns how many runs that leaves, at most. */
static size_t merge_runs(const struct queued_record *at, const struct queued_record *end,
                         struct queued_record *out)
{
    size_t runs = 0;
    for (; at < end; runs++) {
        const struct queued_record *first = at, *middle = end_of_run(at, end), *second = middle;
        at = end_of_run(middle, end);
        while (first < middle && second < at) {
            bool takes_second = second->time < first->time;
            *out++ = *(takes_second ? second : first);
            second += takes_second;
            first += !takes_second;
        }
        while (first < middle)
            *out++ = *first++;
        while (second < at)
            *out++ = *second++;
    }
    return runs;
}

/* Each CPU's records are in order already, so this is several times faster than qsort. It is also
 * stable, as the records that perf makes up at the start need. */
static bool sort_records(struct record_queue *queue)
{
    size_t count = queue->records.count;
    if (count == 0 || end_of_run(queue->records.items, queue->records.items + count) ==
                          queue->records.items + count)
        return true;
    if (!array_reserve(&queue->spare, count))
        return false;
    struct queued_record *from = queue->records.items, *to = queue->spare.items;
    for (size_t runs = count; runs > 1;) {
        runs = merge_runs(from, from + count, to);
        struct queued_record *merged = to;
        to = from;
        from = merged;
    }
    if (from != queue->records.items)
        memcpy(queue->records.items, from, count * sizeof *from);
    return true;
}

/* That takes in all of the last round, whose bytes are then free for the next. */
bool record_queue_end_round(struct record_queue *queue)
{
    if (!sort_records(queue))
        return false;
    struct queued_record *records = queue->records.items;
    size_t count = 0;
    for (; count < queue->records.count && records[count].time <= queue->round_time; count++) {
        struct queued_record record = records[count];
        if (!queue->deliver(
                queue->context,
                (struct span){queue->bytes[record.round].data + record.start, record.size}))
            return false;
    }
    queue->records.count -= count;
    if (count > 0)
        memmove(records, records + count, queue->records.count * sizeof *records);
    queue->round_time = queue->latest_time;
    queue->round ^= 1;
    queue->bytes[queue->round].size = 0;
    return true;
}

bool record_queue_drain(struct record_queue *queue)
{
    queue->round_time = queue->latest_time;
    return record_queue_end_round(queue);
}
