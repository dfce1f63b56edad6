#include "base/table.h"

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    BATCH_KEYS = 64
};

struct table_slot {
    uint32_t hash;
    uint32_t number; /* the record's index plus 1; 0 in a free slot */
};

/* The program's load address. It keeps a trace from choosing ids that collide, and shows in no
 * result, because records are numbered in the order they came. */
static uint64_t hash_seed(void)
{
    return (uint64_t)(uintptr_t)&table_free;
}

/* Most keys have one of a few sizes. The functions that take `key_size` are compiled once for
 * each, so that hashing, comparing and copying a key need no call. */
#define SIZED static inline __attribute__((always_inline, flatten))
#define CALL_SIZED(function, table, ...)                          \
    ((table)->key_size == 4    ? function(table, 4, __VA_ARGS__)  \
     : (table)->key_size == 8  ? function(table, 8, __VA_ARGS__)  \
     : (table)->key_size == 12 ? function(table, 12, __VA_ARGS__) \
     : (table)->key_size == 16 ? function(table, 16, __VA_ARGS__) \
     : (table)->key_size == 32 ? function(table, 32, __VA_ARGS__) \
                               : function(table, (table)->key_size, __VA_ARGS__))

SIZED uint32_t hash_key(size_t key_size, const void *key)
{
    return (uint32_t)XXH3_64bits_withSeed(key, key_size, hash_seed());
}

struct digest digest_of(const void *data, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(size > 0 ? data : "", size);
    return (struct digest){hash.low64, hash.high64};
}

void table_free(struct table *table)
{
    free(table->records);
    free(table->slots);
    *table = (struct table){.record_size = table->record_size, .key_size = table->key_size};
}

/* The slot that holds the key, or the free one where it belongs. */
SIZED struct table_slot *probe(const struct table *table, size_t key_size, const void *key,
                               uint32_t hash)
{
    size_t mask = table->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        struct table_slot *slot = &table->slots[at];
        if (slot->number == 0 ||
            (slot->hash == hash && memcmp(table_at(table, slot->number - 1), key, key_size) == 0))
            return slot;
    }
}

static bool grow_slots(struct table *table, size_t wanted)
{
    size_t slot_count = table->slot_count > 0 ? table->slot_count : 8;
    while (slot_count / 4 * 3 < wanted)
        slot_count *= 2;
    struct table_slot *slots = allocate_zeroed(slot_count, sizeof *slots);
    if (!slots)
        return false;
    for (size_t i = 0; i < table->slot_count; i++) {
        if (table->slots[i].number == 0)
            continue;
        size_t at = table->slots[i].hash & (slot_count - 1);
        while (slots[at].number != 0)
            at = (at + 1) & (slot_count - 1);
        slots[at] = table->slots[i];
    }
    free(table->slots);
    table->slots = slots;
    table->slot_count = slot_count;
    return true;
}

static inline bool reserve(struct table *table, size_t extra)
{
    size_t wanted = table->count + extra;
    if (wanted > INT32_MAX)
        return false;
    if (wanted > table->slot_count / 4 * 3 && !grow_slots(table, wanted))
        return false;
    return wanted <= table->capacity ||
           array_grow(&table->records, &table->capacity, table->count, extra, table->record_size);
}

SIZED uint32_t intern_hashed(struct table *table, size_t key_size, const void *key, uint32_t hash)
{
    struct table_slot *slot = probe(table, key_size, key, hash);
    if (slot->number == 0) {
        uint8_t *record = table_at(table, table->count++);
        memcpy(record, key, key_size);
        if (table->record_size > key_size)
            memset(record + key_size, 0, table->record_size - key_size);
        *slot = (struct table_slot){hash, (uint32_t)table->count};
    }
    return slot->number - 1;
}

SIZED uint32_t intern_one(struct table *table, size_t key_size, const void *key)
{
    return intern_hashed(table, key_size, key, hash_key(key_size, key));
}

/* Fetches the batch's slots, then its records, so that the cache misses overlap. */
SIZED void intern_batch(struct table *table, size_t key_size, const uint8_t *keys, size_t count,
                        uint32_t *indexes)
{
    uint32_t hashes[BATCH_KEYS];
    size_t mask = table->slot_count - 1;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_key(key_size, keys + i * key_size);
        __builtin_prefetch(&table->slots[hashes[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        size_t at = hashes[i] & mask;
        while (table->slots[at].number != 0 && table->slots[at].hash != hashes[i])
            at = (at + 1) & mask;
        uint32_t number = table->slots[at].number;
        __builtin_prefetch(table_at(table, number - (number != 0)));
        indexes[i] = number - 1;
    }
    for (size_t i = 0; i < count; i++) {
        const uint8_t *key = keys + i * key_size;
        if (indexes[i] == NO_INDEX || memcmp(table_at(table, indexes[i]), key, key_size) != 0)
            indexes[i] = intern_hashed(table, key_size, key, hashes[i]);
    }
}

SIZED const struct table_slot *find_one(const struct table *table, size_t key_size, const void *key)
{
    return probe(table, key_size, key, hash_key(key_size, key));
}

void *table_find(const struct table *table, const void *key)
{
    if (table->count == 0)
        return NULL;
    const struct table_slot *slot = CALL_SIZED(find_one, table, key);
    return slot->number == 0 ? NULL : table_at(table, slot->number - 1);
}

SIZED uint32_t first_slot(const struct table *table, size_t key_size, const void *key)
{
    return hash_key(key_size, key) & (uint32_t)(table->slot_count - 1);
}

void table_prefetch(const struct table *table, const void *key)
{
    if (table->count > 0)
        __builtin_prefetch(&table->slots[CALL_SIZED(first_slot, table, key)]);
}

bool table_intern_index(struct table *table, const void *key, uint32_t *index, bool *added)
{
    if (!reserve(table, 1))
        return false;
    size_t count_before = table->count;
    *index = CALL_SIZED(intern_one, table, key);
    if (added)
        *added = *index == count_before;
    return true;
}

void *table_intern(struct table *table, const void *key, bool *added)
{
    uint32_t index;
    return table_intern_index(table, key, &index, added) ? table_at(table, index) : NULL;
}

bool table_intern_all(struct table *table, const void *keys, size_t count, uint32_t *indexes)
{
    for (size_t first = 0; first < count; first += BATCH_KEYS) {
        size_t size = count - first < BATCH_KEYS ? count - first : BATCH_KEYS;
        if (!reserve(table, size))
            return false;
        CALL_SIZED(intern_batch, table, (const uint8_t *)keys + first * table->key_size, size,
                   indexes + first);
    }
    return true;
}
