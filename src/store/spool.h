/* Bytes that are appended once and read back by offset. Past a few megabytes they go to a temporary
 * file, which a background thread writes. Private to store/. */
#ifndef STORE_SPOOL_H
#define STORE_SPOOL_H

#include "base/buffer.h"
#include "base/temporary_file.h"
#include "base/workers.h"

/* Set `workers` and zero the rest. It must not move. */
struct spool {
    struct workers *workers;
    struct buffer newest;
    uint64_t newest_offset;
    /* The bytes before those. While the writer runs, the file is its alone. */
    struct buffer outgoing;
    struct temporary_file file;
    struct background_thread writer;
};

void spool_free(struct spool *spool);

static inline uint64_t spool_size(const struct spool *spool)
{
    return spool->newest_offset + spool->newest.size;
}

/* A failure to write can show in a later call. */
bool spool_append(struct spool *spool, struct span bytes, struct error *error);

/* Ends the background thread. */
bool spool_finish(struct spool *spool, struct error *error);

/* Threads may read at once while none appends. */
bool spool_read(const struct spool *spool, uint64_t offset, uint8_t *out, size_t size,
                struct error *error);

#endif
