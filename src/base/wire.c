#include "base/wire.h"

#include <pb_decode.h>
#include <pb_encode.h>

#include "trace.pb.h"

/* The number in a field of up to four bytes, whose first is its tag and whose last is marked by the
 * lowest bit of `ends`. */
static inline uint32_t small_number(uint64_t field, uint64_t ends)
{
    uint32_t bytes = (uint32_t)(field & (ends ^ (ends - 1))) >> 8;
    return (bytes & 0x7f) | (bytes >> 1 & 0x7f << 7) | (bytes >> 2 & 0x7f << 14);
}

/* Each load waits for the lengths that the one before gave, so it takes two fields at once. Their
 * lengths follow no pattern, so it does not branch on them. */
size_t cursor_small_numbers(struct cursor *cursor, uint8_t tag, uint32_t *values)
{
    const uint8_t *at = cursor->at;
    size_t count = 0;
    for (; cursor->end - at >= 8; count += 2) {
        uint64_t first = at[0] | (uint64_t)at[1] << 8 | (uint64_t)at[2] << 16 |
                         (uint64_t)at[3] << 24 | (uint64_t)at[4] << 32 | (uint64_t)at[5] << 40 |
                         (uint64_t)at[6] << 48 | (uint64_t)at[7] << 56;
        uint64_t first_ends = ~first & 0x80808000;
        if ((uint8_t)first != tag || first_ends == 0)
            break;
        unsigned first_bits = (unsigned)__builtin_ctzll(first_ends) + 1;
        uint64_t second = first >> first_bits, second_ends = ~second & 0x80808000;
        if ((uint8_t)second != tag || second_ends == 0)
            break;
        values[count] = small_number(first, first_ends);
        values[count + 1] = small_number(second, second_ends);
        at += (first_bits + (unsigned)__builtin_ctzll(second_ends) + 1) / 8;
    }
    cursor->at = at;
    return count;
}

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

/* nanopb also calls a span's callback for a number, with a stream over a copy on its own stack.
 * Only streams over the input inherit this from the first one. */
static const char over_the_input[] = "";

bool wire_decode(struct span bytes, const pb_msgdesc_t *fields, void *message)
{
    pb_istream_t stream = pb_istream_from_buffer(bytes.data, bytes.size);
    stream.errmsg = over_the_input;
    return pb_decode(&stream, fields, message);
}

/* The generated code declares this, and calls it for each span. */
bool wire_span_callback(pb_istream_t *istream, pb_ostream_t *ostream, const pb_field_t *field)
{
    struct span *span = field->pData;
    if (ostream)
        return !span->data || (pb_encode_tag_for_field(ostream, field) &&
                               pb_encode_string(ostream, span->data, span->size));
    if (istream->errmsg == over_the_input)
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
