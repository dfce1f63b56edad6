#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

struct unit {
    const char *name;
    double per_next; /* how many make the next unit */
};

/* The first unit is exact, and the others have three significant digits or more. */
static struct figure scale(int64_t amount, const struct unit *units, size_t unit_count)
{
    double value = (double)amount;
    size_t unit = 0;
    while (unit + 1 < unit_count && fabs(value) >= units[unit].per_next * (1 - 0.5 / 1024))
        value /= units[unit++].per_next;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    struct figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "%.*f %s", decimals, value, units[unit].name);
    return figure;
}

struct figure units_bytes(int64_t bytes)
{
    static const struct unit units[] = {{"B", 1024},   {"KiB", 1024}, {"MiB", 1024}, {"GiB", 1024},
                                        {"TiB", 1024}, {"PiB", 1024}, {"EiB", 1024}};
    return scale(bytes, units, COUNT_OF(units));
}

struct figure units_duration(int64_t duration_ns)
{
    static const struct unit units[] = {{"ns", 1000}, {"us", 1000}, {"ms", 1000},
                                        {"s", 60},    {"min", 60},  {"h", 24}};
    return scale(duration_ns, units, COUNT_OF(units));
}

struct figure units_count(int64_t count)
{
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRId64, count);
    struct figure figure = {{0}};
    char *next = figure.text;
    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *next++ = ',';
        *next++ = digits[i];
    }
    return figure;
}

struct figure units_share(int64_t part, int64_t whole)
{
    if (part == 0 || whole == 0)
        return (struct figure){"0%"};
    if (part == whole)
        return (struct figure){"100%"};
    double percent = 100 * (double)part / (double)whole;
    if (percent > 0 && percent < 0.05)
        return (struct figure){"<0.1%"};
    if (percent >= 99.95 && part < whole)
        return (struct figure){">99.9%"};
    struct figure figure;
    (void)snprintf(figure.text, sizeof figure.text, "%.1f%%", percent);
    return figure;
}

struct figure units_change(struct figure figure)
{
    if (figure.text[0] < '1' || figure.text[0] > '9')
        return figure;
    struct figure change = {"+"};
    memcpy(change.text + 1, figure.text, sizeof change.text - 2);
    return change;
}
