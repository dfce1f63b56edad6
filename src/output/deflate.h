/* Compresses blocks that can be joined into one deflate stream, with ISA-L or else with zlib. */
#ifndef OUTPUT_DEFLATE_H
#define OUTPUT_DEFLATE_H

#include "base/buffer.h"

struct deflater;

/* NULL if memory runs out. */
struct deflater *deflater_create(void);

/* Accepts NULL. */
void deflater_destroy(struct deflater *deflater);

/* Appends the block, which refers to no earlier one and ends on a byte boundary. It must be under
 * 2 GiB. False if memory runs out. */
bool deflater_append(struct deflater *deflater, struct buffer *block, bool is_last,
                     struct buffer *out);

/* gzip's CRC-32. */
uint32_t deflate_checksum(struct span bytes);

/* zlib's Adler-32. */
uint32_t deflate_adler32(struct span bytes);

#endif
