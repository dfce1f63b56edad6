#include "cli/rate.h"

#include <math.h>
#include <strings.h>

#include "base/span.h"
#include "cli/messages.h"

struct rate_unit {
    const char *name;
    double factor;
};

static double factor_of(struct span name, const struct rate_unit *units)
{
    while (units->name && !(strlen(units->name) == name.size &&
                            strncasecmp(units->name, (const char *)name.data, name.size) == 0))
        units++;
    return units->name ? units->factor : NAN;
}

bool rate_parse(const char *text, double *bytes_per_second, struct error *error)
{
    static const struct rate_unit sizes[] = {{"", 1},         {"B", 1},        {"kB", 1e3},
                                             {"MB", 1e6},     {"GB", 1e9},     {"K", 0x1p10},
                                             {"M", 0x1p20},   {"G", 0x1p30},   {"KiB", 0x1p10},
                                             {"MiB", 0x1p20}, {"GiB", 0x1p30}, {0}};
    static const struct rate_unit times[] = {{"", 1}, {"/s", 1}, {"/min", 60}, {"/h", 3600}, {0}};
    char *end;
    double amount = strtod(text, &end);
    const char *size = end + strspn(end, " "), *time = size + strcspn(size, "/");
    *bytes_per_second =
        amount * factor_of((struct span){(const uint8_t *)size, (size_t)(time - size)}, sizes) /
        factor_of(span_of_text(time), times);
    return (end > text && isfinite(*bytes_per_second) && *bytes_per_second >= 0) ||
           wrong_call(error,
                      "--fail-above takes bytes a second, such as 0, 50000, 64KiB/s or 10MB/min, "
                      "not '%s'",
                      text);
}
