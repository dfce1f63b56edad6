/* Bytes or text under construction. Zeroed, it is empty. Appending never reports a failed
 * allocation: it sets `failed`, which the owner checks once at the end. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>

#include "base/error.h"
#include "base/span.h"

struct buffer {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

void buffer_free(struct buffer *buffer);

uint8_t *buffer_grow(struct buffer *buffer, size_t extra);

/* Where up to `extra` bytes may be written before adding them to `size`, or NULL. */
static inline uint8_t *buffer_room(struct buffer *buffer, size_t extra)
{
    if (extra < buffer->capacity - buffer->size)
        return buffer->data + buffer->size;
    return buffer_grow(buffer, extra);
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    uint8_t *room = buffer_room(buffer, size);
    if (room && size > 0) {
        memcpy(room, data, size);
        buffer->size += size;
    }
}

static inline void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

static inline struct span buffer_span(const struct buffer *buffer)
{
    return (struct span){buffer->data, buffer->size};
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

/* The contents as a C string, valid until the buffer changes; "" if it has failed. */
const char *buffer_text(struct buffer *buffer);

#endif
