#include "base/string_pool.h"

void string_pool_free(struct string_pool *pool)
{
    table_free(&pool->entries);
    arena_free(&pool->text);
}

uint32_t string_pool_intern(struct string_pool *pool, struct span bytes)
{
    if (pool->entries.record_size == 0)
        pool->entries = TABLE_OF(struct string_pool_entry);
    struct digest digest = digest_of(bytes.data, bytes.size);
    struct string_pool_entry *entry = table_intern(&pool->entries, &digest, NULL);
    if (!entry)
        return NO_INDEX;
    if (!entry->bytes.data) {
        /* After a failure the entry stays, and must be safe to read as a span. */
        const char *copy = arena_copy(&pool->text, bytes);
        entry->bytes = (struct span){(const uint8_t *)copy, copy ? bytes.size : 0};
    }
    return entry->bytes.data ? table_index_of(&pool->entries, entry) : NO_INDEX;
}

const char *string_pool_copy(struct string_pool *pool, struct span bytes)
{
    uint32_t index = string_pool_intern(pool, bytes);
    return index == NO_INDEX ? NULL : string_pool_text(pool, index);
}

uint32_t string_pool_find(const struct string_pool *pool, struct span bytes)
{
    struct digest digest = digest_of(bytes.data, bytes.size);
    const struct string_pool_entry *entry = table_find(&pool->entries, &digest);
    return entry ? table_index_of(&pool->entries, entry) : NO_INDEX;
}
