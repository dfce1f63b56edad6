/* Copies text that needs no escapes, eight bytes at a time. Nearly all of a trace's text is such.
 */
#ifndef TIMELINE_PLAIN_TEXT_H
#define TIMELINE_PLAIN_TEXT_H

#include "base/span.h"

#define IN_EACH_BYTE(byte) (0x0101010101010101 * (uint64_t)(byte))

/* Sets the top bit of the first byte that equals `byte`, and of none before it. */
static inline uint64_t mark_equal_bytes(uint64_t word, uint8_t byte)
{
    uint64_t difference = word ^ IN_EACH_BYTE(byte);
    return (difference - IN_EACH_BYTE(1)) & ~difference;
}

/* Copies up to the first byte that is a quote, a backslash or not printable ASCII, and returns how
 * many bytes that is. It reads and writes up to 8 bytes too many. */
static inline size_t copy_plain_text(uint8_t *out, struct span text)
{
    for (size_t at = 0; at < text.size; at += 8) {
        uint64_t word;
        memcpy(&word, text.data + at, sizeof word);
        memcpy(out + at, &word, sizeof word);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
        word = __builtin_bswap64(word);
#endif
        uint64_t marks = (word | (word + IN_EACH_BYTE(1)) | (word - IN_EACH_BYTE(' ')) |
                          mark_equal_bytes(word, '"') | mark_equal_bytes(word, '\'') |
                          mark_equal_bytes(word, '\\')) &
                         IN_EACH_BYTE(0x80);
        if (marks != 0) {
            at += (size_t)__builtin_ctzll(marks) / 8;
            return at < text.size ? at : text.size;
        }
    }
    return text.size;
}

/* Copies at least 32 bytes, which is quicker than finding the end of a short text. */
static inline uint8_t *copy_padded(uint8_t *out, struct span text)
{
    memcpy(out, text.data, 32);
    if (text.size > 32)
        memcpy(out, text.data, text.size);
    return out + text.size;
}

#endif
