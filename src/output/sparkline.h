/* A history as a few characters of text. */
#ifndef OUTPUT_SPARKLINE_H
#define OUTPUT_SPARKLINE_H

#include <stddef.h>
#include <stdint.h>

enum {
    SPARKLINE_COLUMNS = 16
};

struct sparkline {
    char text[SPARKLINE_COLUMNS * sizeof "█"];
};

/* Bars from the lowest value to the highest. Each is the highest of its values, so that no peak is
 * lost. */
struct sparkline sparkline_of(const int64_t *values, size_t count);

#endif
