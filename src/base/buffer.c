#include "base/buffer.h"

#include <stdio.h>

#include "base/array.h"

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

uint8_t *buffer_grow(struct buffer *buffer, size_t extra)
{
    /* One byte more, for buffer_text's terminator. */
    if (buffer->failed || extra == SIZE_MAX ||
        !array_grow(&buffer->data, &buffer->capacity, buffer->size, extra + 1, 1)) {
        buffer->failed = true;
        return NULL;
    }
    return buffer->data + buffer->size;
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    uint8_t *room = buffer_room(buffer, length < 0 ? SIZE_MAX : (size_t)length);
    if (room)
        buffer->size += (size_t)vsnprintf((char *)room, (size_t)length + 1, format, again);
    va_end(again);
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(struct buffer *buffer)
{
    uint8_t *end = buffer_room(buffer, 0);
    if (!end || buffer->failed)
        return "";
    *end = '\0';
    return (const char *)buffer->data;
}
