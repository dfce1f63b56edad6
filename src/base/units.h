/* Numbers as people read them. Each comes back by value, so `units_bytes(size).text` can be passed
 * on as an argument: it lives until the end of that statement. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

struct figure {
    char text[32];
};

/* "512 B", "4.88 MiB", "-16.0 MiB", "1000 KiB" */
struct figure units_bytes(int64_t bytes);

/* "3,803" */
struct figure units_count(int64_t count);

/* "99.2%". Only nothing is "0%" and only the whole is "100%". */
struct figure units_share(int64_t part, int64_t whole);

/* "250 us", "5.01 s", "2.50 min" */
struct figure units_duration(int64_t duration_ns);

/* The same figure as a change: with a plus sign if it is above zero. */
struct figure units_change(struct figure figure);

#endif
