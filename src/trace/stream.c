#include "trace/stream.h"

#include <stdlib.h>

#include "trace/limits.h"

enum {
    /* Small enough that the bytes are still in the processor's cache when they are parsed. */
    READ_BYTES = 128 << 10
};

void stream_free(struct stream *stream)
{
    if (!stream->view)
        free(stream->window);
    *stream = (struct stream){0};
}

void stream_restart(struct stream *stream)
{
    stream->state = STREAM_OPEN;
    stream->start = stream->end = 0;
    stream->offset = 0;
}

/* Moves the unconsumed bytes to the front only when that frees a fair share of what it costs,
 * so that peeking far ahead from each of many offsets stays linear. */
static bool make_room(struct stream *stream)
{
    size_t held = stream->end - stream->start;
    if (stream->start > 0 && stream->start >= held / 4) {
        memmove(stream->window, stream->window + stream->start, held);
        stream->start = 0;
        stream->end = held;
    }
    if (stream->capacity - stream->end >= READ_BYTES / 2)
        return true;
    size_t capacity = stream->capacity + stream->capacity / 4 + READ_BYTES;
    uint8_t *window = realloc(stream->window, capacity);
    if (!window)
        return false;
    stream->window = window;
    stream->capacity = capacity;
    return true;
}

static bool count_unpacked(struct expansion *expansion, size_t size)
{
    expansion->unpacked_bytes += size;
    return expansion->unpacked_bytes <=
               UNPACKED_ALLOWANCE_BYTES + MAX_UNPACKED_RATIO * expansion->input_bytes ||
           fail(expansion->error, T2P_ERROR_LIMIT,
                "the input unpacks to more than %d times its size, which is the limit; if it "
                "really is a trace, unpack it first",
                MAX_UNPACKED_RATIO);
}

/* Only a stream that pulls ever writes to its window. */
static void show_in_place(struct stream *stream, struct span bytes)
{
    union {
        const uint8_t *given;
        uint8_t *window;
    } data = {bytes.data};
    stream->window = data.window;
    stream->start = 0;
    stream->end = bytes.size;
}

void stream_fill(struct stream *stream, size_t wanted)
{
    if (stream->view && stream->state == STREAM_OPEN) {
        stream->fills++;
        show_in_place(stream, stream->view(stream->source, stream->offset, wanted));
        if (stream->end < wanted)
            stream->state = STREAM_ENDED;
    }
    while (stream->state == STREAM_OPEN && stream->end - stream->start < wanted) {
        stream->fills++;
        if (!make_room(stream)) {
            stream->state = STREAM_FAILED;
            return;
        }
        size_t room = stream->capacity - stream->end;
        size_t count = stream->pull(stream, stream->window + stream->end,
                                    room < READ_BYTES ? room : READ_BYTES);
        stream->end += count;
        if (stream->expansion && !count_unpacked(stream->expansion, count))
            stream->state = STREAM_FAILED;
    }
}

bool stream_skip_to(struct stream *stream, uint8_t byte)
{
    for (struct span bytes; (bytes = stream_peek(stream, 1)).size > 0;) {
        const uint8_t *found = memchr(bytes.data, byte, bytes.size);
        stream_consume(stream, found ? (size_t)(found - bytes.data) : bytes.size);
        if (found)
            return true;
    }
    return false;
}

void stream_drain(struct stream *stream)
{
    for (size_t size; (size = stream_peek(stream, 1).size) > 0;)
        stream_consume(stream, size);
}

void stream_starve(struct stream *stream, const struct stream *input)
{
    stream->state = input->state == STREAM_ENDED ? STREAM_CUT : input->state;
    stream->fault = input->fault;
}

struct stream stream_over(struct span bytes)
{
    struct stream stream = {.state = STREAM_ENDED};
    show_in_place(&stream, bytes);
    return stream;
}
