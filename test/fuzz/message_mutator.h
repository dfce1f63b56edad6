/* Changing bytes blindly breaks the lengths of the messages around them, so few such inputs get
 * past the reader. This mutator changes one field at any depth, and rewrites the lengths. */
#ifndef TEST_FUZZ_MESSAGE_MUTATOR_H
#define TEST_FUZZ_MESSAGE_MUTATOR_H

#include "base/array.h"
#include "base/wire.h"
#include "support/reading.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* Ids that collide, counters that fall, and values at the edges of each width. */
static inline uint64_t mutated_number(uint64_t number, uint64_t *seed)
{
    uint64_t power = UINT64_C(1) << random_below(seed, 64);
    const uint64_t choices[] = {
        random_below(seed, 16),
        number + 1,
        number - 1,
        number ^ power,
        power,
        power - 1,
        -power,
        INT64_MAX,
        UINT32_MAX,
    };
    return choices[random_below(seed, COUNT_OF(choices))];
}

static inline void append_mutated_bytes(struct buffer *out, struct span bytes)
{
    size_t room_size = bytes.size + 16;
    uint8_t *room = buffer_room(out, room_size);
    if (room) {
        memcpy(room, bytes.data, bytes.size);
        out->size += LLVMFuzzerMutate(room, bytes.size, room_size);
    }
}

/* Picks one field evenly. False if the bytes are no message, or an empty one. */
static inline bool pick_field(struct span message, uint64_t *seed, struct wire_field *picked,
                              struct span *extent)
{
    struct cursor cursor = cursor_over(message);
    const uint8_t *start = cursor.at;
    uint64_t count = 0;
    for (struct wire_field field; cursor_field(&cursor, &field); start = cursor.at) {
        if (random_below(seed, ++count) == 0) {
            *picked = field;
            *extent = (struct span){start, (size_t)(cursor.at - start)};
        }
    }
    return count > 0 && cursor_at_end(&cursor);
}

/* NOLINTNEXTLINE(misc-no-recursion): each level goes on with a chance of three in four */
static inline void append_mutated_message(struct buffer *out, struct span message, uint64_t *seed)
{
    struct wire_field field = {0}, other;
    struct span extent = message, other_extent = message;
    if (!pick_field(message, seed, &field, &extent) ||
        !pick_field(message, seed, &other, &other_extent)) {
        append_mutated_bytes(out, message);
        return;
    }
    buffer_append(out, message.data, (size_t)(extent.data - message.data));
    uint32_t number = field.tag >> 3;
    switch (random_below(seed, 16)) {
    case 0: /* drop it */
        break;
    case 1:
        buffer_append(out, other_extent.data, other_extent.size);
        buffer_append(out, extent.data, extent.size);
        break;
    case 2:
        buffer_append(out, extent.data, extent.size);
        wire_append_number(out, 1 + (uint32_t)random_below(seed, 19), mutated_number(0, seed));
        break;
    case 3:
        append_mutated_bytes(out, extent);
        break;
    default:
        if (field.tag == NUMBER_TAG(number)) {
            wire_append_number(out, number, mutated_number(field.number, seed));
        } else {
            size_t start = wire_begin(out, number);
            append_mutated_message(out, field.bytes, seed);
            wire_end(out, start);
        }
    }
    const uint8_t *rest = extent.data + extent.size;
    buffer_append(out, rest, (size_t)(message.data + message.size - rest));
}

static inline size_t mutate_message(uint8_t *data, size_t size, size_t max_size, uint64_t seed)
{
    struct buffer out = {0};
    append_mutated_message(&out, (struct span){data, size}, &seed);
    bool fits = !out.failed && out.size > 0 && out.size <= max_size;
    if (fits)
        memcpy(data, out.data, out.size);
    size = fits ? out.size : LLVMFuzzerMutate(data, size, max_size);
    buffer_free(&out);
    return size;
}

#endif
