/* Many small allocations that never move and are freed together. Zeroed, it is empty. Every
 * function returns NULL if memory runs out. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include "base/error.h"
#include "base/span.h"

struct arena {
    struct arena_block *newest;
    size_t used; /* bytes of the newest block */
};

void arena_free(struct arena *arena);

/* Ends every allocation, but keeps the newest block for the next ones. */
void arena_reset(struct arena *arena);

/* Uninitialised, and aligned for any integer or pointer. */
void *arena_allocate(struct arena *arena, size_t size);

/* A copy of the bytes, followed by a NUL. */
char *arena_copy(struct arena *arena, struct span bytes);

char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
