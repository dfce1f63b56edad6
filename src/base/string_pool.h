/* Interned strings. Equal bytes get one index, counted densely, and one copy that never moves. */
#ifndef BASE_STRING_POOL_H
#define BASE_STRING_POOL_H

#include "base/arena.h"
#include "base/table.h"

/* Zeroed, it is empty. */
struct string_pool {
    struct table entries;
    struct arena text;
};

struct string_pool_entry {
    struct digest key;
    struct span bytes;
};

void string_pool_free(struct string_pool *pool);

/* NO_INDEX if memory runs out. */
uint32_t string_pool_intern(struct string_pool *pool, struct span bytes);

/* The pool's own copy, or NULL if memory runs out. */
const char *string_pool_copy(struct string_pool *pool, struct span bytes);

/* NO_INDEX if the pool does not hold it. */
uint32_t string_pool_find(const struct string_pool *pool, struct span bytes);

static inline size_t string_pool_count(const struct string_pool *pool)
{
    return pool->entries.count;
}

static inline struct span string_pool_span(const struct string_pool *pool, uint32_t index)
{
    return ((const struct string_pool_entry *)table_at(&pool->entries, index))->bytes;
}

static inline const char *string_pool_text(const struct string_pool *pool, uint32_t index)
{
    return (const char *)string_pool_span(pool, index).data;
}

#endif
