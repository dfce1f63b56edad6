/* Amounts as people type them: "2.5 s", "1min", "64KiB", "1MB/hour", "5%". */
#ifndef BASE_QUANTITY_H
#define BASE_QUANTITY_H

#include <stdbool.h>

/* They are bits, so that a caller can allow several. */
enum dimension {
    DIMENSION_NONE = 1, /* a bare number */
    DIMENSION_BYTES = 2,
    DIMENSION_NANOSECONDS = 4,
    DIMENSION_BYTES_PER_SECOND = 8,
    DIMENSION_SHARE = 16, /* 5% is 0.05 */
};

struct quantity {
    double amount; /* finite, and not negative */
    enum dimension dimension;
};

/* False if the text is no amount of one of the `allowed` dimensions. Case and spaces do not matter,
 * so "5m" is mebibytes where sizes are allowed, and minutes elsewhere. */
bool quantity_parse(const char *text, unsigned allowed, struct quantity *quantity);

#endif
