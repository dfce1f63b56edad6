/* Puts records in order of time. perf writes the CPUs' buffers in turns, so a sample can stand
 * before the mapping that it lies in. After each round of turns, all that is no later than the end
 * of the round before is known to be complete. */
#ifndef IMPORT_PERF_DATA_RECORD_QUEUE_H
#define IMPORT_PERF_DATA_RECORD_QUEUE_H

#include "base/array.h"
#include "base/buffer.h"

struct queued_record {
    uint64_t time;
    uint32_t start; /* in the bytes of its round */
    uint32_t size : 31;
    uint32_t round : 1;
};

/* Set the first three members and zero the rest. */
struct record_queue {
    bool (*deliver)(void *context, struct span bytes);
    void *context;
    size_t most_round_bytes; /* a round ends here, if not before */

    ARRAY(struct queued_record) records, spare;
    struct buffer bytes[2]; /* of this round and of the last */
    unsigned round;
    uint64_t latest_time;
    uint64_t round_time;
};

void record_queue_free(struct record_queue *queue);

bool record_queue_end_round(struct record_queue *queue);
bool record_queue_drain(struct record_queue *queue);

/* Gives the place to write a record of this size, or NULL on a failure. */
static inline uint8_t *record_queue_add(struct record_queue *queue, uint64_t time, size_t size)
{
    if (queue->bytes[queue->round].size >= queue->most_round_bytes &&
        !record_queue_end_round(queue))
        return NULL;
    struct buffer *bytes = &queue->bytes[queue->round];
    uint8_t *room = buffer_room(bytes, size);
    if (!room ||
        !array_append(&queue->records, (struct queued_record){time, (uint32_t)bytes->size,
                                                              size & INT32_MAX, queue->round & 1}))
        return NULL;
    bytes->size += size;
    if (time > queue->latest_time)
        queue->latest_time = time;
    return room;
}

#endif
