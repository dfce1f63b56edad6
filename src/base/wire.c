#include "base/wire.h"

#include <pb_decode.h>
#include <pb_encode.h>

#include "trace.pb.h"

bool cursor_find(struct cursor *cursor, uint32_t field_number, struct span *bytes)
{
    struct wire_field field;
    while (cursor_field(cursor, &field)) {
        if (field.tag == BYTES_TAG(field_number)) {
            *bytes = field.bytes;
            return true;
        }
    }
    return false;
}

bool wire_decode(struct span bytes, const pb_msgdesc_t *fields, void *message)
{
    pb_istream_t stream = pb_istream_from_buffer(bytes.data, bytes.size);
    return pb_decode(&stream, fields, message);
}

/* The generated code declares this, and calls it for each span. */
bool wire_span_callback(pb_istream_t *istream, pb_ostream_t *ostream, const pb_field_t *field)
{
    struct span *span = field->pData;
    if (ostream)
        return !span->data || (pb_encode_tag_for_field(ostream, field) &&
                               pb_encode_string(ostream, span->data, span->size));
    *span = (struct span){istream->state, istream->bytes_left};
    return pb_read(istream, NULL, istream->bytes_left);
}

void wire_append_bytes(struct buffer *out, uint32_t field_number, struct span bytes)
{
    wire_append_varint(out, BYTES_TAG(field_number));
    wire_append_varint(out, bytes.size);
    buffer_append(out, bytes.data, bytes.size);
}

static bool append_to_buffer(pb_ostream_t *stream, const pb_byte_t *data, size_t size)
{
    buffer_append(stream->state, data, size);
    return true;
}

void wire_append_message(struct buffer *out, uint32_t field_number, const pb_msgdesc_t *fields,
                         const void *message)
{
    pb_ostream_t stream = {.callback = append_to_buffer, .state = out, .max_size = SIZE_MAX};
    size_t start = wire_begin(out, field_number);
    if (!pb_encode(&stream, fields, message))
        out->failed = true;
    wire_end(out, start);
}

void wire_end(struct buffer *out, size_t start)
{
    if (out->failed)
        return;
    size_t size = out->size - start;
    if (size >= 0x80) {
        /* wire_begin left one byte for the length, which most submessages fit. */
        uint8_t length[WIRE_MAX_VARINT_BYTES];
        size_t extra = (size_t)(wire_put_varint(length, size) - length) - 1;
        if (!buffer_room(out, extra))
            return;
        memmove(out->data + start + extra, out->data + start, size);
        out->size += extra;
    }
    wire_put_varint(out->data + start - 1, size);
}
