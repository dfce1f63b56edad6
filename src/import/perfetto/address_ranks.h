/* Numbers addresses from 0, in the order they first come. Neighbours share one record, so a heap
 * that is dumped in order of address mostly stays in the cache. */
#ifndef IMPORT_PERFETTO_ADDRESS_RANKS_H
#define IMPORT_PERFETTO_ADDRESS_RANKS_H

#include "base/table.h"

/* Zeroed, it is empty. */
struct address_ranks {
    struct table stretches;
    uint32_t count;
};

void address_ranks_free(struct address_ranks *ranks);

bool address_ranks_add_all(struct address_ranks *ranks, const uint64_t *addresses, size_t count,
                           uint32_t *out);

/* NO_INDEX if it never came. */
uint32_t address_ranks_find(const struct address_ranks *ranks, uint64_t address);

#endif
