#include "output/blocks.h"

#include <zlib.h>

#include "base/array.h"
#include "output/deflate.h"

struct block_lane {
    struct buffer plain;
    struct buffer compressed;
    struct deflater *deflater;
};

struct file_in_blocks {
    struct block_lane *lanes;
    struct block_source source;
    bool gzip;
    const struct sink *sink;
    struct turnstile turnstile; /* guards the rest */
    bool failed;
    uint32_t checksum;
    uint32_t size; /* modulo 2^32, as gzip has it */
};

void block_writer_free(struct block_writer *writer)
{
    for (size_t i = 0; i < writer->lane_count; i++) {
        buffer_free(&writer->lanes[i].plain);
        buffer_free(&writer->lanes[i].compressed);
        deflater_destroy(writer->lanes[i].deflater);
    }
    free(writer->lanes);
}

static bool compress_block(struct block_lane *lane, bool is_first, bool is_last)
{
    /* Deflate, no name, no time, "fastest", Unix. */
    static const uint8_t gzip_header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 4, 3};
    if (!lane->deflater)
        lane->deflater = deflater_create();
    lane->compressed.size = 0;
    if (is_first)
        buffer_append(&lane->compressed, gzip_header, sizeof gzip_header);
    return lane->deflater &&
           deflater_append(lane->deflater, &lane->plain, is_last, &lane->compressed);
}

static void append_little_endian(struct buffer *out, uint32_t value)
{
    for (unsigned shift = 0; shift < 32; shift += 8)
        buffer_append(out, &(uint8_t){(uint8_t)(value >> shift)}, 1);
}

static bool write_compressed(struct file_in_blocks *file, struct block_lane *lane,
                             uint32_t checksum, bool is_last, struct error *error)
{
    file->checksum = (uint32_t)crc32_combine(file->checksum, checksum, (z_off_t)lane->plain.size);
    file->size += (uint32_t)lane->plain.size;
    if (is_last) {
        append_little_endian(&lane->compressed, file->checksum);
        append_little_endian(&lane->compressed, file->size);
    }
    return sink_drain(file->sink, &lane->compressed, error);
}

static bool write_block(void *context, size_t block, unsigned lane_number, struct error *error)
{
    struct file_in_blocks *file = context;
    struct block_lane *lane = &file->lanes[lane_number];
    bool is_last = block + 1 == file->source.count;
    lane->plain.size = 0;
    bool ok = file->source.encode(file->source.context, block, &lane->plain) &&
              !lane->plain.failed && (!file->gzip || compress_block(lane, block == 0, is_last));
    uint32_t checksum = ok && file->gzip ? deflate_checksum(buffer_span(&lane->plain)) : 0;

    turnstile_enter(&file->turnstile, block);
    ok = ok && !file->failed &&
         (file->gzip ? write_compressed(file, lane, checksum, is_last, error)
                     : sink_drain(file->sink, &lane->plain, error));
    file->failed = !ok;
    turnstile_leave(&file->turnstile);
    return ok;
}

bool block_writer_write(struct block_writer *writer, struct block_source source, bool gzip,
                        const struct sink *sink, struct workers *workers, struct error *error)
{
    if (!writer->lanes) {
        writer->lanes = allocate_zeroed(workers->limit, sizeof *writer->lanes);
        if (!writer->lanes)
            return false;
        writer->lane_count = workers->limit;
    }
    struct file_in_blocks file = {.lanes = writer->lanes,
                                  .source = source,
                                  .gzip = gzip,
                                  .sink = sink,
                                  .turnstile = TURNSTILE_INIT};
    return workers_run(workers, source.count, write_block, &file, error);
}
