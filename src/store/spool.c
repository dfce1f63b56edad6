#include "store/spool.h"

/* A small trace needs no file. Once there is one, batches are small enough to leave the cache to
 * the importer. */
enum {
    IN_MEMORY_BYTES = 4 << 20,
    BATCH_BYTES = 256 << 10,
};

void spool_free(struct spool *spool)
{
    background_free(&spool->writer);
    buffer_free(&spool->newest);
    buffer_free(&spool->outgoing);
    temporary_file_free(&spool->file);
}

static bool write_outgoing(void *context, struct error *error)
{
    struct spool *spool = context;
    return temporary_file_append(&spool->file, buffer_span(&spool->outgoing), error);
}

static bool hand_over(struct spool *spool, struct error *error)
{
    if (!background_wait(&spool->writer, error))
        return false;
    struct buffer written = spool->outgoing;
    spool->outgoing = spool->newest;
    spool->newest_offset += spool->newest.size;
    spool->newest = written;
    spool->newest.size = 0;
    if (spool->newest.capacity >= IN_MEMORY_BYTES)
        buffer_free(&spool->newest);
    background_start(&spool->writer, spool->workers, write_outgoing, spool);
    return true;
}

bool spool_append(struct spool *spool, struct span bytes, struct error *error)
{
    for (;;) {
        size_t limit = spool->newest_offset == 0 ? IN_MEMORY_BYTES : BATCH_BYTES;
        size_t room = limit - spool->newest.size;
        buffer_append(&spool->newest, bytes.data, bytes.size < room ? bytes.size : room);
        if (spool->newest.failed || bytes.size <= room)
            return !spool->newest.failed;
        bytes = span_after(bytes, room);
        if (!hand_over(spool, error))
            return false;
    }
}

bool spool_finish(struct spool *spool, struct error *error)
{
    bool ok = background_wait(&spool->writer, error);
    background_free(&spool->writer);
    if (ok)
        buffer_free(&spool->outgoing);
    return ok;
}

/* Copies the end of the wanted bytes from the part that starts at `start`, and returns how many are
 * still wanted. */
static size_t read_end_from(const struct buffer *part, uint64_t start, uint64_t offset,
                            uint8_t *out, size_t size)
{
    if (offset + size <= start)
        return size;
    size_t before = offset < start ? (size_t)(start - offset) : 0;
    if (size > before)
        memcpy(out + before, part->data + (offset + before - start), size - before);
    return before;
}

bool spool_read(const struct spool *spool, uint64_t offset, uint8_t *out, size_t size,
                struct error *error)
{
    size = read_end_from(&spool->newest, spool->newest_offset, offset, out, size);
    size = read_end_from(&spool->outgoing, spool->newest_offset - spool->outgoing.size, offset, out,
                         size);
    return temporary_file_read(&spool->file, offset, out, size, error);
}
