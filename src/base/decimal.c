#include "base/decimal.h"

/* clang-format off */
#define ONE_DIGIT(unused, digit) {'0' + (digit), 0, 0, 1}
#define TWO_DIGITS(tens, digit) {'0' + (tens), '0' + (digit), 0, 2}
#define THREE_DIGITS(tens, digit) {'0' + (tens) / 10, '0' + (tens) % 10, '0' + (digit), 3}
#define TEN(FORM, tens) FORM(tens, 0), FORM(tens, 1), FORM(tens, 2), FORM(tens, 3), FORM(tens, 4), \
                        FORM(tens, 5), FORM(tens, 6), FORM(tens, 7), FORM(tens, 8), FORM(tens, 9)
#define NINETY(FORM, tens) TEN(FORM, (tens) + 1), TEN(FORM, (tens) + 2), TEN(FORM, (tens) + 3), \
                           TEN(FORM, (tens) + 4), TEN(FORM, (tens) + 5), TEN(FORM, (tens) + 6), \
                           TEN(FORM, (tens) + 7), TEN(FORM, (tens) + 8), TEN(FORM, (tens) + 9)
#define HUNDRED(tens) TEN(THREE_DIGITS, tens), NINETY(THREE_DIGITS, tens)

const uint8_t decimal_small_numbers[1000][4] = {
    TEN(ONE_DIGIT, 0), NINETY(TWO_DIGITS, 0), HUNDRED(10), HUNDRED(20), HUNDRED(30), HUNDRED(40),
    HUNDRED(50), HUNDRED(60), HUNDRED(70), HUNDRED(80), HUNDRED(90),
};
/* clang-format on */

uint8_t *decimal_put_large(uint8_t *out, uint64_t number)
{
    const uint64_t group = 100000000;
    if (number < group)
        return decimal_put_padded(out, (uint32_t)number, 1);
    uint64_t high = number / group;
    if (high < group) {
        out = decimal_put_padded(out, (uint32_t)high, 1);
    } else {
        out = decimal_put_padded(out, (uint32_t)(high / group), 1);
        out = decimal_put_digits(out, decimal_digits((uint32_t)(high % group)), 8);
    }
    return decimal_put_digits(out, decimal_digits((uint32_t)(number % group)), 8);
}
