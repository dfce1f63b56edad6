/* Writes a file in blocks that are encoded, and gzipped into one member, on all cores. The bytes
 * depend on where the blocks end, and never on the number of threads. */
#ifndef OUTPUT_BLOCKS_H
#define OUTPUT_BLOCKS_H

#include "base/workers.h"
#include "output/sink.h"

/* Appends one block to an empty buffer. False if memory runs out. */
typedef bool encode_block_fn(const void *context, size_t block, struct buffer *out);

/* A block after compression. Zeroed, it is empty. */
struct packed_block {
    struct buffer bytes;
    size_t plain_size;
    uint32_t checksum;
};

/* Where a block that a later file will repeat is kept, or NULL. If it is there already, it is not
 * encoded again. The first and the last block cannot be kept. */
typedef struct packed_block *kept_block_fn(const void *context, size_t block);

struct block_source {
    size_t count; /* at least 1 */
    encode_block_fn *encode;
    kept_block_fn *kept; /* may be NULL */
    const void *context;
};

/* The memory that a file's blocks pass through, kept for the next file. Zeroed, it is ready. */
struct block_writer {
    struct block_lane *lanes;
    size_t lane_count;
};

void block_writer_free(struct block_writer *writer);

bool block_writer_write(struct block_writer *writer, struct block_source source, bool gzip,
                        const struct sink *sink, struct workers *workers, struct error *error);

#endif
