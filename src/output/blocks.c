#include "output/blocks.h"

#include <zlib.h>

#include "base/array.h"
#include "output/deflate.h"

struct block_lane {
    struct buffer plain;
    struct packed_block packed;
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
        buffer_free(&writer->lanes[i].packed.bytes);
        deflater_destroy(writer->lanes[i].deflater);
    }
    free(writer->lanes);
}

static bool encode_block(const struct file_in_blocks *file, struct block_lane *lane, size_t block)
{
    lane->plain.size = 0;
    return file->source.encode(file->source.context, block, &lane->plain) && !lane->plain.failed;
}

static bool pack_block(const struct file_in_blocks *file, struct block_lane *lane, size_t block)
{
    /* Deflate, no name, no time, "fastest", Unix. */
    static const uint8_t gzip_header[] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 4, 3};
    if (!lane->deflater)
        lane->deflater = deflater_create();
    if (!lane->deflater || !encode_block(file, lane, block))
        return false;
    struct packed_block *packed = &lane->packed;
    packed->bytes.size = 0;
    packed->plain_size = lane->plain.size;
    packed->checksum = deflate_checksum(buffer_span(&lane->plain));
    if (block == 0)
        buffer_append(&packed->bytes, gzip_header, sizeof gzip_header);
    return deflater_append(lane->deflater, &lane->plain, block + 1 == file->source.count,
                           &packed->bytes);
}

/* NULL if memory runs out. */
static struct packed_block *find_or_pack_block(const struct file_in_blocks *file,
                                               struct block_lane *lane, size_t block)
{
    struct packed_block *kept =
        file->source.kept ? file->source.kept(file->source.context, block) : NULL;
    if (kept && kept->bytes.size > 0)
        return kept;
    if (!pack_block(file, lane, block))
        return NULL;
    if (kept) {
        *kept = (struct packed_block){.plain_size = lane->packed.plain_size,
                                      .checksum = lane->packed.checksum};
        buffer_append(&kept->bytes, lane->packed.bytes.data, lane->packed.bytes.size);
    }
    return kept && kept->bytes.failed ? NULL : &lane->packed;
}

static void append_little_endian(struct buffer *out, uint32_t value)
{
    for (unsigned shift = 0; shift < 32; shift += 8)
        buffer_append(out, &(uint8_t){(uint8_t)(value >> shift)}, 1);
}

static bool write_packed(struct file_in_blocks *file, struct packed_block *packed, bool is_last,
                         struct error *error)
{
    file->checksum =
        (uint32_t)crc32_combine(file->checksum, packed->checksum, (z_off_t)packed->plain_size);
    file->size += (uint32_t)packed->plain_size;
    if (is_last) {
        append_little_endian(&packed->bytes, file->checksum);
        append_little_endian(&packed->bytes, file->size);
    }
    return !packed->bytes.failed && sink_write(file->sink, buffer_span(&packed->bytes), error);
}

static bool write_block(void *context, size_t block, unsigned lane_number, struct error *error)
{
    struct file_in_blocks *file = context;
    struct block_lane *lane = &file->lanes[lane_number];
    struct packed_block *packed = file->gzip ? find_or_pack_block(file, lane, block) : NULL;
    bool ok = file->gzip ? packed != NULL : encode_block(file, lane, block);

    turnstile_enter(&file->turnstile, block);
    ok = ok && !file->failed &&
         (packed ? write_packed(file, packed, block + 1 == file->source.count, error)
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
