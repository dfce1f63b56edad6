/* Samples are too many for a row each, so the store keeps them as chunks of fixed-size records. */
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

static inline bool records_append(struct record_writer *writer, const void *record, size_t size,
                                  struct error *error)
{
    enum {
        CHUNK_BYTES = 60000
    };
    buffer_append(&writer->chunk, record, size);
    return writer->chunk.size < CHUNK_BYTES || records_flush(writer, error);
}

/* End it with scan_end(&reader.scan). */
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
    *left = (struct span){left->data + size, left->size - size};
    return true;
}

#endif
