/* A window that slides forward over a source of bytes. Streams stack: the source of one may be
 * a decompressor, or a member of an archive, that reads from another. */
#ifndef TRACE_STREAM_H
#define TRACE_STREAM_H

#include "base/error.h"
#include "base/span.h"

enum stream_state {
    STREAM_OPEN,
    STREAM_ENDED,  /* the source gave all that it had */
    STREAM_CUT,    /* it ended too soon; what it gave is good */
    STREAM_BROKEN, /* it could not be decoded; what it gave cannot be trusted */
    STREAM_FAILED  /* a read, an allocation or a limit stopped it; the error says which */
};

/* Shared by all the streams of one input, so that no stack of them can be a bomb. */
struct expansion {
    uint64_t input_bytes;
    uint64_t unpacked_bytes;
    struct error *error;
};

struct stream;

/* Writes up to `size` bytes and returns how many. Returns 0 only after setting the state. */
typedef size_t stream_pull_fn(struct stream *stream, uint8_t *out, size_t size);

/* In place of copying: gives the source's bytes from `offset` on where they lie, at least `wanted`
 * unless it ends first. Earlier views end with the call. */
typedef struct span view_fn(void *source, uint64_t offset, size_t wanted);

/* Zero it, then set `pull` or `view`, `source` and, if it unpacks, `expansion`. */
struct stream {
    stream_pull_fn *pull;
    void *source;
    struct expansion *expansion;
    view_fn *view;
    enum stream_state state;
    const char *fault; /* why it is STREAM_BROKEN */

    uint8_t *window;
    size_t capacity;
    size_t start, end; /* the bytes of the window that are not yet consumed */
    uint64_t offset;   /* of `start`, in the source */
    uint64_t fills;    /* while this stays the same, earlier peeks stay valid */
};

void stream_free(struct stream *stream);

static inline bool stream_has_fault(const struct stream *stream)
{
    return stream->state == STREAM_BROKEN || stream->state == STREAM_FAILED;
}

/* Makes the stream ready for new contents from the same source. It keeps its window. */
void stream_restart(struct stream *stream);

void stream_fill(struct stream *stream, size_t wanted);

/* The unconsumed bytes: at least `wanted`, unless the source ends first. How many more there
 * are depends on the source's reads, so no result may depend on it. The span is valid until the
 * next peek. Memory grows with the bytes that arrive, not with `wanted`. */
static inline struct span stream_peek(struct stream *stream, size_t wanted)
{
    if (stream->end - stream->start < wanted)
        stream_fill(stream, wanted);
    if (!stream->window)
        return span_of_text("");
    return (struct span){stream->window + stream->start, stream->end - stream->start};
}

/* Like stream_peek, but never more than `wanted` bytes. */
static inline struct span stream_peek_exactly(struct stream *stream, size_t wanted)
{
    struct span bytes = stream_peek(stream, wanted);
    return (struct span){bytes.data, bytes.size < wanted ? bytes.size : wanted};
}

/* Up to `wanted` bytes, from `at` bytes ahead. */
static inline struct span stream_peek_at(struct stream *stream, size_t at, size_t wanted)
{
    struct span bytes = stream_peek_exactly(stream, at + wanted);
    return span_after(bytes, at < bytes.size ? at : bytes.size);
}

/* `size` is at most what the last peek gave. */
static inline void stream_consume(struct stream *stream, size_t size)
{
    stream->start += size;
    stream->offset += size;
}

/* Consumes everything before the next `byte`. False at the end. */
bool stream_skip_to(struct stream *stream, uint8_t byte);

/* Consumes all that is left. */
void stream_drain(struct stream *stream);

/* Ends a stream whose source needs more of `input`, which has no more. */
void stream_starve(struct stream *stream, const struct stream *input);

/* A stream that reads `bytes` in place. It needs no stream_free. */
struct stream stream_over(struct span bytes);

#endif
