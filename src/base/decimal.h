/* Numbers as text, for loops in which printf would be most of the time. Each function returns the
 * end of its text, and may write anywhere in the next DECIMAL_ROOM bytes. */
#ifndef BASE_DECIMAL_H
#define BASE_DECIMAL_H

#include <stdint.h>
#include <string.h>

enum {
    DECIMAL_ROOM = 32
};

/* The eight digits of a number below 10^8, as values, with the first in the lowest byte. Each step
 * halves every group of digits, by a multiplication that divides all groups at once. */
static inline uint64_t decimal_digits(uint32_t number)
{
    uint64_t groups = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t high = groups * 10486 >> 20 & 0x7f0000007f;
    groups = high | (groups - high * 100) << 16;
    high = groups * 103 >> 10 & 0xf000f000f000f;
    return high | (groups - high * 10) << 8;
}

/* Writes the last `count` of them, from 1 to 8. */
static inline uint8_t *decimal_put_digits(uint8_t *out, uint64_t digits, unsigned count)
{
    uint64_t text = (digits + 0x3030303030303030) >> (64 - 8 * count);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    text = __builtin_bswap64(text);
#endif
    memcpy(out, &text, sizeof text);
    return out + count;
}

/* For a number below 10^8. Zeroes before it make up `width`, from 1 to 8. */
static inline uint8_t *decimal_put_padded(uint8_t *out, uint32_t number, unsigned width)
{
    uint64_t digits = decimal_digits(number);
    unsigned zeroes = (unsigned)__builtin_ctzll(digits | (uint64_t)1 << (64 - 8 * width)) / 8;
    return decimal_put_digits(out, digits, 8 - zeroes);
}

uint8_t *decimal_put_large(uint8_t *out, uint64_t number);

/* Each number's digits, and in the last byte how many they are. */
extern const uint8_t decimal_small_numbers[1000][4];

static inline uint8_t *decimal_put_unsigned(uint8_t *out, uint64_t number)
{
    if (number >= 1000)
        return decimal_put_large(out, number);
    memcpy(out, decimal_small_numbers[number], 4);
    return out + decimal_small_numbers[number][3];
}

static inline uint8_t *decimal_put_signed(uint8_t *out, int64_t number)
{
    *out = '-';
    return decimal_put_unsigned(out + (number < 0),
                                number < 0 ? -(uint64_t)number : (uint64_t)number);
}

#endif
