/* All that goes beyond C11 and POSIX. Each function has a portable fallback. */
#ifndef BASE_PLATFORM_H
#define BASE_PLATFORM_H

#include <stddef.h>

/* The cores that this process may run on; at least 1. */
unsigned platform_core_count(void);

/* A thread-safe strerror. The result may or may not live in `buffer`. */
const char *platform_errno_text(int errno_value, char *buffer, size_t size);

#endif
