#include "base/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"

#define SPACES " \t\r\n"
#define DIGITS "0123456789"

struct unit {
    const char *names; /* with spaces between them */
    double factor;
};

static const struct unit sizes[] = {
    {"B byte bytes", 1},
    {"kB kilobyte kilobytes", 1e3},
    {"MB megabyte megabytes", 1e6},
    {"GB gigabyte gigabytes", 1e9},
    {"TB", 1e12},
    {"K Ki KiB", 0x1p10},
    {"M Mi MiB", 0x1p20},
    {"G Gi GiB", 0x1p30},
    {"T Ti TiB", 0x1p40},
    {0},
};

static const struct unit times[] = {
    {"ns nsec nanosecond nanoseconds", 1},
    {"us usec \u00b5s \u03bcs microsecond microseconds", 1e3},
    {"ms msec millisecond milliseconds", 1e6},
    {"s sec secs second seconds", 1e9},
    {"m min mins minute minutes", 60e9},
    {"h hr hrs hour hours", 3600e9},
    {"d day days", 86400e9},
    {0},
};

static const struct unit percent[] = {{"% percent", 100}, {0}};
static const struct unit per[] = {{"per", 1}, {0}};

/* Each take_ function moves past what it reads and the spaces after that, or else stays put. */
static bool take_number(const char **text, double *number)
{
    if (strspn(*text + (**text == '.'), DIGITS) == 0)
        return false;
    char *end;
    *number = strtod(*text, &end);
    if (strspn(*text, DIGITS ".eE+-") < (size_t)(end - *text))
        return false;
    *text = end + strspn(end, SPACES);
    return true;
}

static bool take_unit(const char **text, const struct unit *units, double *factor)
{
    size_t size = strcspn(*text, SPACES DIGITS "/");
    for (; size > 0 && units->names; units++) {
        for (const char *name = units->names; *name; name += strspn(name, " ")) {
            size_t name_size = strcspn(name, " ");
            if (name_size == size && strncasecmp(name, *text, size) == 0) {
                *factor = units->factor;
                *text += size + strspn(*text + size, SPACES);
                return true;
            }
            name += name_size;
        }
    }
    return false;
}

static bool take_per(const char **text)
{
    if (**text != '/')
        return take_unit(text, per, &(double){0});
    *text += 1 + strspn(*text + 1, SPACES);
    return true;
}

/* Each parse_ function is given what follows the first number, which `amount` holds. */
static bool parse_bytes(const char *text, double *amount)
{
    double factor = 1;
    bool ok = take_unit(&text, sizes, &factor) && !*text;
    *amount *= factor;
    return ok;
}

/* Parts add up, as in "1m30s". */
static bool parse_time(const char *text, double *amount)
{
    double part = *amount, factor;
    for (*amount = 0; take_unit(&text, times, &factor);) {
        *amount += part * factor;
        if (!take_number(&text, &part))
            return !*text;
    }
    return false;
}

static bool parse_rate(const char *text, double *amount)
{
    double size = 1, time_ns = 1;
    take_unit(&text, sizes, &size);
    if (!take_per(&text))
        return false;
    take_number(&text, &time_ns);
    if (!parse_time(text, &time_ns) || time_ns == 0)
        return false;
    *amount = *amount * size / (time_ns / 1e9);
    return true;
}

static bool parse_share(const char *text, double *amount)
{
    double whole = 1;
    bool ok = take_unit(&text, percent, &whole) && !*text;
    *amount /= whole;
    return ok;
}

bool quantity_parse(const char *text, unsigned allowed, struct quantity *quantity)
{
    static const struct {
        enum dimension dimension;
        bool (*parse)(const char *text, double *amount);
    } parsers[] = {{DIMENSION_BYTES, parse_bytes},
                   {DIMENSION_NANOSECONDS, parse_time},
                   {DIMENSION_BYTES_PER_SECOND, parse_rate},
                   {DIMENSION_SHARE, parse_share}};
    text += strspn(text, SPACES);
    text += *text == '+';
    double number;
    if (!take_number(&text, &number))
        return false;
    *quantity = (struct quantity){number, DIMENSION_NONE};
    bool is_read = !*text && (allowed & DIMENSION_NONE);
    for (size_t i = 0; !is_read && i < COUNT_OF(parsers); i++) {
        *quantity = (struct quantity){number, parsers[i].dimension};
        is_read = (allowed & parsers[i].dimension) && parsers[i].parse(text, &quantity->amount);
    }
    return is_read && isfinite(quantity->amount);
}
