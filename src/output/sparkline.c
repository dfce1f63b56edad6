#include "output/sparkline.h"

#include <math.h>
#include <string.h>

#include "base/array.h"

struct sparkline sparkline_of(const int64_t *values, size_t count)
{
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const size_t tallest = COUNT_OF(bars) - 1;
    size_t columns = count < SPARKLINE_COLUMNS ? count : SPARKLINE_COLUMNS;
    double lowest = INFINITY, highest = -INFINITY, tops[SPARKLINE_COLUMNS] = {0};
    for (size_t i = 0; i < count; i++) {
        double value = (double)values[i], *top = &tops[(uint64_t)i * columns / count];
        *top = fmax(*top, value);
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    struct sparkline line = {""};
    char *end = line.text;
    for (size_t column = 0; column < columns; column++) {
        double height =
            highest > lowest ? fmin(1, (tops[column] - lowest) / (highest - lowest)) : 0;
        end = stpcpy(end, bars[lround(height * (double)tallest)]);
    }
    return line;
}
