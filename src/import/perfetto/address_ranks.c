#include "import/perfetto/address_ranks.h"

enum {
    ALIGNMENT = 8, /* of ART's objects; any other address works too, in a stretch of its own */
    PLACES = 16,   /* few, so that a lone address costs little */
    BATCH = 256,
};

struct stretch {
    uint64_t key;
    uint32_t numbers[PLACES]; /* ranks plus 1 */
};

static size_t place_of(uint64_t address)
{
    return address / ALIGNMENT % PLACES;
}

static uint64_t key_of(uint64_t address)
{
    return address - place_of(address) * ALIGNMENT;
}

void address_ranks_free(struct address_ranks *ranks)
{
    table_free(&ranks->stretches);
    ranks->count = 0;
}

static uint32_t *number_in(const struct address_ranks *ranks, uint32_t stretch, uint64_t address)
{
    return &((struct stretch *)table_at(&ranks->stretches, stretch))->numbers[place_of(address)];
}

static bool add_batch(struct address_ranks *ranks, const uint64_t *addresses, size_t count,
                      uint32_t *out)
{
    uint64_t keys[BATCH] = {0};
    for (size_t i = 0; i < count; i++)
        keys[i] = key_of(addresses[i]);
    if (ranks->count > INT32_MAX || !table_intern_all(&ranks->stretches, keys, count, out))
        return false;
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(number_in(ranks, out[i], addresses[i]));
    uint32_t given = ranks->count;
    for (size_t i = 0; i < count; i++) {
        uint32_t *number = number_in(ranks, out[i], addresses[i]);
        /* New and known addresses take turns at random, so this does not branch. */
        uint32_t is_new = *number == 0;
        given += is_new;
        *number += is_new * given;
        out[i] = *number - 1;
    }
    ranks->count = given;
    return true;
}

bool address_ranks_add_all(struct address_ranks *ranks, const uint64_t *addresses, size_t count,
                           uint32_t *out)
{
    if (ranks->stretches.record_size == 0)
        ranks->stretches = TABLE_OF(struct stretch);
    for (size_t at = 0; at < count; at += BATCH) {
        if (!add_batch(ranks, addresses + at, count - at < BATCH ? count - at : BATCH, out + at))
            return false;
    }
    return true;
}

uint32_t address_ranks_find(const struct address_ranks *ranks, uint64_t address)
{
    const struct stretch *stretch = table_find(&ranks->stretches, &(uint64_t){key_of(address)});
    return stretch ? stretch->numbers[place_of(address)] - 1 : NO_INDEX;
}
