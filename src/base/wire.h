/* The protobuf wire format. nanopb decodes and encodes whole messages; the cursor and the writer
 * here serve repeated fields and the hot loops, where they are several times faster. Every
 * length in a trace is untrusted, and this is the one place that checks them. */
#ifndef BASE_WIRE_H
#define BASE_WIRE_H

#include <pb.h>

#include "base/buffer.h"

enum {
    WIRE_MAX_VARINT_BYTES = 10
};

/* Tags, for a switch on wire_field.tag. A field of the wrong wire type matches no case. */
#define NUMBER_TAG(field_number) ((uint32_t)(field_number) << 3 | PB_WT_VARINT)
#define BYTES_TAG(field_number) ((uint32_t)(field_number) << 3 | PB_WT_STRING)

struct cursor {
    const uint8_t *at;
    const uint8_t *end;
};

struct wire_field {
    uint32_t tag;
    uint64_t number;   /* of a varint field */
    struct span bytes; /* of any other field */
};

static inline struct cursor cursor_over(struct span bytes)
{
    return (struct cursor){bytes.data, bytes.size > 0 ? bytes.data + bytes.size : bytes.data};
}

static inline size_t cursor_left(const struct cursor *cursor)
{
    return (size_t)(cursor->end - cursor->at);
}

/* After a loop over fields, tells a whole message from one that damage ended early. */
static inline bool cursor_at_end(const struct cursor *cursor)
{
    return cursor->at == cursor->end;
}

/* Makes a cursor, zeroed at first, also cover a later stretch of the same message. */
static inline void cursor_widen(struct cursor *cursor, const uint8_t *start, const uint8_t *end)
{
    *cursor = (struct cursor){cursor->at ? cursor->at : start, end};
}

/* False, with the cursor unmoved, if the varint is cut off or too long. */
static inline __attribute__((always_inline)) bool cursor_varint(struct cursor *cursor,
                                                                uint64_t *value)
{
    const uint8_t *at = cursor->at;
    if (at == cursor->end)
        return false;
    uint64_t byte = *at++, sum = byte;
    /* Unrolled, the shifts are constants and each length has a branch of its own to predict.
     * Taking 1 from a byte clears the bit with which the one before announced it. */
#pragma GCC unroll 10
    for (unsigned shift = 7; shift <= 7 * WIRE_MAX_VARINT_BYTES; shift += 7) {
        if (byte < 0x80) {
            cursor->at = at;
            *value = sum;
            return true;
        }
        if (at == cursor->end || shift == 7 * WIRE_MAX_VARINT_BYTES)
            return false;
        byte = *at++;
        sum += (byte - 1) << shift;
    }
    return false;
}

/* False, with the cursor unmoved, at the end of the message or at a malformed field. */
static inline __attribute__((always_inline)) bool cursor_field(struct cursor *cursor,
                                                               struct wire_field *field)
{
    struct cursor next = *cursor;
    if (next.at == next.end)
        return false;
    uint64_t tag = *next.at;
    if (__builtin_expect(tag >= 8 && tag < 0x80, true))
        next.at++;
    else if (!cursor_varint(&next, &tag) || tag < 8 || tag > UINT32_MAX)
        return false;
    *field = (struct wire_field){.tag = (uint32_t)tag};

    uint64_t size;
    if ((tag & 7) == PB_WT_VARINT) {
        if (!cursor_varint(&next, &field->number))
            return false;
        *cursor = next;
        return true;
    }
    if (__builtin_expect((tag & 7) == PB_WT_STRING, true)) {
        if (!cursor_varint(&next, &size))
            return false;
    } else if ((tag & 7) == PB_WT_64BIT || (tag & 7) == PB_WT_32BIT) {
        size = (tag & 7) == PB_WT_64BIT ? 8 : 4;
    } else {
        return false;
    }
    if (size > cursor_left(&next))
        return false;
    field->bytes = (struct span){next.at, (size_t)size};
    cursor->at = next.at + size;
    return true;
}

/* Reads the next fields while they have this one-byte tag and a number below 2^21, and returns how
 * many. `values` has room for half the bytes that are left. It is for long runs of such fields, and
 * may leave the last few to cursor_field. */
size_t cursor_small_numbers(struct cursor *cursor, uint8_t tag, uint32_t *values);

/* Steps to the next string or submessage with this field number. */
bool cursor_find(struct cursor *cursor, uint32_t field_number, struct span *bytes);

/* Steps through a repeated varint field of a message, packed or not. */
struct wire_numbers {
    struct cursor message;
    struct cursor packed;
    uint32_t field_number;
};

static inline struct wire_numbers wire_numbers_of(struct span message, uint32_t field_number)
{
    return (struct wire_numbers){.message = cursor_over(message), .field_number = field_number};
}

static inline bool wire_next_number(struct wire_numbers *numbers, uint64_t *value)
{
    while (!cursor_varint(&numbers->packed, value)) {
        struct wire_field field;
        if (!cursor_field(&numbers->message, &field))
            return false;
        if (field.tag == NUMBER_TAG(numbers->field_number)) {
            *value = field.number;
            return true;
        }
        if (field.tag == BYTES_TAG(numbers->field_number))
            numbers->packed = cursor_over(field.bytes);
    }
    return true;
}

/* Decodes with nanopb: `wire_decode(bytes, Mapping_fields, &mapping)`. Strings arrive as spans
 * into `bytes`. Repeated fields are not decoded; walk them with a cursor. False if the message
 * is malformed. */
bool wire_decode(struct span bytes, const pb_msgdesc_t *fields, void *message);

/* Writes at most WIRE_MAX_VARINT_BYTES and returns the end of what it wrote. */
static inline uint8_t *wire_put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline void wire_append_varint(struct buffer *out, uint64_t value)
{
    uint8_t *room = buffer_room(out, WIRE_MAX_VARINT_BYTES);
    if (room)
        out->size += (size_t)(wire_put_varint(room, value) - room);
}

static inline void wire_append_number(struct buffer *out, uint32_t field_number, uint64_t value)
{
    wire_append_varint(out, NUMBER_TAG(field_number));
    wire_append_varint(out, value);
}

void wire_append_bytes(struct buffer *out, uint32_t field_number, struct span bytes);

/* Appends a submessage that nanopb encodes. */
void wire_append_message(struct buffer *out, uint32_t field_number, const pb_msgdesc_t *fields,
                         const void *message);

/* Starts a submessage or a packed field. Append its contents, then pass the result to wire_end. */
static inline size_t wire_begin(struct buffer *out, uint32_t field_number)
{
    wire_append_varint(out, BYTES_TAG(field_number));
    wire_append_varint(out, 0);
    return out->size;
}

void wire_end(struct buffer *out, size_t start);

#endif
