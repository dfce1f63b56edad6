#include "output/sink.h"

#include <errno.h>
#include <unistd.h>

bool sink_write(const struct sink *sink, struct span bytes, struct error *error)
{
    errno = 0;
    return bytes.size == 0 || sink->write(sink->context, bytes.data, bytes.size) == 0 ||
           fail_errno(error, errno, "cannot write %s", sink->name);
}

bool sink_drain(const struct sink *sink, struct buffer *buffer, struct error *error)
{
    struct span bytes = buffer_span(buffer);
    buffer->size = 0;
    return !buffer->failed && sink_write(sink, bytes, error);
}

bool sink_drain_if_full(const struct sink *sink, struct buffer *buffer, struct error *error)
{
    enum {
        FULL_BYTES = 128 * 1024
    };
    return buffer->size < FULL_BYTES ? !buffer->failed : sink_drain(sink, buffer, error);
}

int sink_write_descriptor(void *descriptor, const void *data, size_t size)
{
    for (const uint8_t *at = data, *end = at + size; at < end;) {
        ssize_t written = write(*(const int *)descriptor, at, (size_t)(end - at));
        if (written < 0 && errno != EINTR)
            return -1;
        at += written > 0 ? written : 0;
    }
    return 0;
}
