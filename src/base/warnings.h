/* Things the user should know, collected for whoever can show them. Zeroed, it is empty. */
#ifndef BASE_WARNINGS_H
#define BASE_WARNINGS_H

#include "base/string_pool.h"

struct warnings {
    struct string_pool lines;
};

void warnings_free(struct warnings *warnings);

/* Adds one line, unless it is there already. False if memory runs out. */
bool warnings_add(struct warnings *warnings, const char *format, ...) PRINTF_LIKE(2, 3);

/* NULL past the last one. */
const char *warnings_at(const struct warnings *warnings, size_t index);

#endif
