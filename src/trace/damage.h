/* Words the warnings about lost bytes, and keeps their number small. */
#ifndef TRACE_DAMAGE_H
#define TRACE_DAMAGE_H

#include "base/buffer.h"
#include "trace/reader.h"

/* Which bytes an offset counts. NULL stands for those of the input itself. */
struct place {
    const struct place *parent;
    enum {
        PLACE_UNPACKED, /* what the parent holds as gzip or zstd */
        PLACE_MEMBER,
        PLACE_COMPRESSED_PACKET
    } kind;
    const char *name; /* of a member: valid UTF-8 */
    uint64_t offset;  /* of a compressed packet, in the parent */
};

/* Such as `the unpacked data of member "trace.gz"`. */
void place_describe(struct buffer *out, const struct place *place);

/* Such as `byte 12 of the unpacked data`. */
void place_describe_byte(struct buffer *out, const struct place *place, uint64_t offset);

/* Zero it, then set `sink`. */
struct damage_log {
    const struct packet_sink *sink;
    uint64_t count;
    uint64_t untold_bytes;
    /* A cut ends every layer that it lies in, and only the innermost reports it. */
    bool has_told_cut;
};

/* `size` bytes from `offset` on were left out. `what` says why, and what may be missing. */
bool damage_skipped(struct damage_log *log, const struct place *place, uint64_t offset,
                    uint64_t size, const char *what);

/* The data ends too soon, `size` bytes after `offset`, up to which it was of use. */
bool damage_cut(struct damage_log *log, const struct place *place, uint64_t offset, uint64_t size);

/* Sums up the damage that got no warning of its own. */
bool damage_finish(struct damage_log *log);

/* Passes on a warning however many there were before, and frees it. */
bool damage_tell(struct damage_log *log, struct buffer *warning);

#endif
