/* Samples are too many for a row each, so the store keeps them as chunks of records. Only this file
 * knows their bytes. Read them so:
 *
 *     struct perf_samples samples = perf_samples_of(store, error);
 *     for (struct perf_sample sample; ok && perf_samples_next(&samples, &sample);)
 *         ok = ...;
 *     return perf_samples_end(&samples) && ok;
 */
#ifndef STORE_RECORDS_H
#define STORE_RECORDS_H

#include "base/buffer.h"
#include "store/store.h"

/* Set the first three members and zero the rest. */
struct record_writer {
    struct store *store;
    enum store_table table;
    uint32_t key;
    struct buffer chunk;
};

/* Stores what is waiting. Call it before changing the key, and at the end. */
bool records_flush(struct record_writer *writer, struct error *error);

void records_free(struct record_writer *writer);

/* The bytes of one call are never split between chunks. */
static inline bool records_append(struct record_writer *writer, const void *record, size_t size,
                                  struct error *error)
{
    enum {
        CHUNK_BYTES = 60000
    };
    buffer_append(&writer->chunk, record, size);
    return writer->chunk.size < CHUNK_BYTES || records_flush(writer, error);
}

/* Untyped, for the iterators below and for an importer's scratch records. End it with
 * scan_end(&reader.scan). */
struct record_reader {
    struct scan scan;
    struct chunk chunk; /* what is left of it */
};

static inline struct record_reader records_of(struct store *store, enum store_table table,
                                              uint32_t key, struct error *error)
{
    return (struct record_reader){.scan = store_scan_key(store, table, key, error)};
}

static inline bool records_next(struct record_reader *reader, void *record, size_t size)
{
    struct span *left = &reader->chunk.records;
    while (left->size < size) {
        if (!scan_next(&reader->scan, &reader->chunk))
            return false;
    }
    memcpy(record, left->data, size);
    *left = span_after(*left, size);
    return true;
}

/* What one dump of a native heap changed. */
struct heap_changes {
    struct record_reader reader;
};

static inline struct heap_changes heap_changes_of(struct store *store, const struct dump *dump,
                                                  struct error *error)
{
    return (struct heap_changes){records_of(store, STORE_DUMP_RECORDS, dump->records, error)};
}

static inline bool heap_changes_next(struct heap_changes *changes, struct heap_change *change)
{
    return records_next(&changes->reader, change, sizeof *change);
}

static inline bool heap_changes_end(struct heap_changes *changes)
{
    return scan_end(&changes->reader.scan);
}

/* The tree of one dump of a Java heap. */
struct java_nodes {
    struct record_reader reader;
};

static inline struct java_nodes java_nodes_of(struct store *store, const struct dump *dump,
                                              struct error *error)
{
    return (struct java_nodes){records_of(store, STORE_DUMP_RECORDS, dump->records, error)};
}

static inline bool java_nodes_next(struct java_nodes *nodes, struct java_node *node)
{
    return records_next(&nodes->reader, node, sizeof *node);
}

static inline bool java_nodes_end(struct java_nodes *nodes)
{
    return scan_end(&nodes->reader.scan);
}

/* All callstack samples. */
struct perf_samples {
    struct record_reader reader;
};

/* Nearly every sample is a single one with small numbers, and is stored in this form. For any
 * other, `event` is NOT_PACKED and the whole sample follows. */
struct packed_sample {
    int64_t time_ns;
    uint32_t callstack;
    uint32_t thread;
    uint32_t weight;
    uint16_t event;
    uint16_t next_cpu; /* the CPU plus 1, so that NO_INDEX is 0 */
};

enum {
    NOT_PACKED = UINT16_MAX
};

static inline bool perf_samples_append(struct record_writer *writer,
                                       const struct perf_sample *sample, struct error *error)
{
    uint32_t next_cpu = sample->cpu + 1;
    if (sample->count != 1 || sample->weight > UINT32_MAX || sample->event >= NOT_PACKED ||
        next_cpu > UINT16_MAX) {
        struct {
            struct packed_sample mark;
            struct perf_sample sample;
        } whole = {{.event = NOT_PACKED}, *sample};
        return records_append(writer, &whole, sizeof whole, error);
    }
    struct packed_sample packed = {sample->time_ns,         sample->callstack,
                                   sample->thread,          (uint32_t)sample->weight,
                                   (uint16_t)sample->event, (uint16_t)next_cpu};
    return records_append(writer, &packed, sizeof packed, error);
}

static inline struct perf_samples perf_samples_of(struct store *store, struct error *error)
{
    return (struct perf_samples){records_of(store, STORE_PERF_SAMPLES, 0, error)};
}

static inline bool perf_samples_next(struct perf_samples *samples, struct perf_sample *sample)
{
    struct packed_sample packed;
    if (!records_next(&samples->reader, &packed, sizeof packed))
        return false;
    if (packed.event == NOT_PACKED)
        return records_next(&samples->reader, sample, sizeof *sample);
    *sample = (struct perf_sample){.time_ns = packed.time_ns,
                                   .callstack = packed.callstack,
                                   .thread = packed.thread,
                                   .event = packed.event,
                                   .cpu = packed.next_cpu - 1U,
                                   .count = 1,
                                   .weight = packed.weight};
    return true;
}

static inline bool perf_samples_end(struct perf_samples *samples)
{
    return scan_end(&samples->reader.scan);
}

#endif
