/* The interning table: records of one size, numbered densely in the order they were added and
 * found by their key. The key is the record's first member, and is hashed and compared as
 * bytes, so it must have no padding. A pointer to a record goes stale when the table grows. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/array.h"

struct table {
    size_t record_size;
    size_t key_size;
    uint8_t *records;
    size_t count;
    size_t capacity;
    struct table_slot *slots;
    size_t slot_count; /* a power of two, or 0 */
};

/* An empty table of `type`, whose first member is named `key`. */
#define TABLE_OF(type) \
    ((struct table){.record_size = sizeof(type), .key_size = sizeof(((type *)0)->key)})

/* An empty table whose records are nothing but keys. */
#define TABLE_OF_KEYS(type) ((struct table){.record_size = sizeof(type), .key_size = sizeof(type)})

/* Leaves the table empty and usable. */
void table_free(struct table *table);

/* The record with this key, or NULL. */
void *table_find(const struct table *table, const void *key);

/* Starts to fetch what a look-up of this key will need first. */
void table_prefetch(const struct table *table, const void *key);

/* The record with this key; a new one is zero but for its key. NULL if memory runs out.
 * `added` may be NULL. */
void *table_intern(struct table *table, const void *key, bool *added);

/* The same, giving the record's index. */
bool table_intern_index(struct table *table, const void *key, uint32_t *index, bool *added);

/* Interns `count` keys that lie side by side, and gives their indexes. On a table too large for
 * the cache this is several times faster than one call a key. */
bool table_intern_all(struct table *table, const void *keys, size_t count, uint32_t *indexes);

static inline void *table_at(const struct table *table, size_t index)
{
    return table->records + index * table->record_size;
}

static inline uint32_t table_index_of(const struct table *table, const void *record)
{
    return (uint32_t)((size_t)((const uint8_t *)record - table->records) / table->record_size);
}

/* Stands in for a key of any length. At 128 bits, chance collisions can be ignored. */
struct digest {
    uint64_t low, high;
};

struct digest digest_of(const void *data, size_t size);

#endif
