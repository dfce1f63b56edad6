#include "output/deflate.h"

#include <stdlib.h>

/* Bytes that do not compress grow by an eighth at worst, with the encoders' fixed codes. */
static size_t most_compressed_size(size_t size)
{
    return size + size / 4 + 1024;
}

#ifdef HAVE_ISAL

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>

struct deflater {
    struct isal_zstream stream;
    uint8_t scratch[ISAL_DEF_LVL1_DEFAULT];
};

struct deflater *deflater_create(void)
{
    /* ISA-L 2.30 does not set hist_bits, and a stray value there shrinks its window. */
    return calloc(1, sizeof(struct deflater));
}

void deflater_destroy(struct deflater *deflater)
{
    free(deflater);
}

bool deflater_append(struct deflater *deflater, struct buffer *block, bool is_last,
                     struct buffer *out)
{
    struct isal_zstream *stream = &deflater->stream;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = deflater->scratch;
    stream->level_buf_size = sizeof deflater->scratch;
    stream->flush = FULL_FLUSH;
    stream->end_of_stream = is_last;
    stream->next_in = block->data;
    stream->avail_in = (uint32_t)block->size;
    stream->avail_out = (uint32_t)most_compressed_size(block->size);
    stream->next_out = buffer_room(out, stream->avail_out);
    if (!stream->next_out || isal_deflate_stateless(stream) != COMP_OK)
        return false;
    out->size += stream->total_out;
    return true;
}

uint32_t deflate_checksum(struct span bytes)
{
    return crc32_gzip_refl(0, bytes.data, bytes.size);
}

uint32_t deflate_adler32(struct span bytes)
{
    return isal_adler32(1, bytes.data, bytes.size);
}

#else

#include <zlib.h>

struct deflater {
    z_stream stream;
};

struct deflater *deflater_create(void)
{
    enum {
        DEFAULT_MEMORY_LEVEL = 8
    };
    struct deflater *deflater = calloc(1, sizeof *deflater);
    if (deflater && deflateInit2(&deflater->stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS,
                                 DEFAULT_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK)
        return deflater;
    free(deflater);
    return NULL;
}

void deflater_destroy(struct deflater *deflater)
{
    if (deflater)
        deflateEnd(&deflater->stream);
    free(deflater);
}

bool deflater_append(struct deflater *deflater, struct buffer *block, bool is_last,
                     struct buffer *out)
{
    z_stream *stream = &deflater->stream;
    deflateReset(stream);
    stream->next_in = block->data;
    stream->avail_in = (uInt)block->size;
    stream->avail_out = (uInt)most_compressed_size(block->size);
    stream->next_out = buffer_room(out, stream->avail_out);
    if (!stream->next_out ||
        deflate(stream, is_last ? Z_FINISH : Z_SYNC_FLUSH) != (is_last ? Z_STREAM_END : Z_OK))
        return false;
    out->size += stream->total_out;
    return true;
}

uint32_t deflate_checksum(struct span bytes)
{
    return (uint32_t)crc32_z(0, bytes.data, bytes.size);
}

uint32_t deflate_adler32(struct span bytes)
{
    return (uint32_t)adler32_z(1, bytes.data, bytes.size);
}

#endif
