/* Puts records in order of time. perf writes the CPUs' buffers in turns, so a sample can stand
 * before the mapping that it lies in. After each round of turns, all that is no later than the end
 * of the round before is known to be complete. */
#ifndef IMPORT_PERF_DATA_RECORD_QUEUE_H
#define IMPORT_PERF_DATA_RECORD_QUEUE_H

#include "base/array.h"
#include "base/buffer.h"

struct queued_record {
    uint64_t time;
    uint32_t start; /* in the queue's bytes */
    uint32_t size;
};

/* Set the first three members and zero the rest. */
struct record_queue {
    bool (*deliver)(void *context, struct span bytes);
    void *context;
    size_t most_bytes; /* past this, the older half is delivered without waiting for a round */

    ARRAY(struct queued_record) records;
    struct buffer bytes;
    struct buffer spare;
    uint64_t latest_time;
    uint64_t round_time;
};

void record_queue_free(struct record_queue *queue);

/* Append a record to queue->bytes, then call this with the size that they had before. */
bool record_queue_add(struct record_queue *queue, uint64_t time, size_t start);

bool record_queue_end_round(struct record_queue *queue);
bool record_queue_drain(struct record_queue *queue);

#endif
