/* How failures travel. A function that can fail returns false (or NULL) after describing the
 * failure in a `struct error`. One that fails without describing it ran out of memory, so an
 * allocation needs only `if (!p) return false;`. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#include "trace_to_text.h"

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Zeroed, it holds no error. The first error recorded stays: it is the cause. */
struct error {
    enum t2p_status status;
    char message[2048]; /* one line, with no full stop at its end */
};

/* Appends the text of `errno_value` to the message, unless it is 0. */
void error_record(struct error *error, enum t2p_status status, int errno_value, const char *format,
                  ...) PRINTF_LIKE(4, 5);

/* Record an error and yield false: `return fail(error, T2P_ERROR_LIMIT, "...", ...);`. They are
 * macros so that the compiler and the analyzer can see the false. */
#define fail(error, status, ...) (error_record(error, status, 0, __VA_ARGS__), failure())
#define fail_errno(error, errno_value, ...) \
    (error_record(error, T2P_ERROR_IO, errno_value, __VA_ARGS__), failure())

static inline bool failure(void)
{
    return false;
}

/* Call after a failure, before showing it: describes one that nobody described. */
enum t2p_status error_settle(struct error *error);

#endif
