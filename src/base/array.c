#include "base/array.h"

#include <string.h>

#include "base/platform.h"

bool array_grow(void *items_address, size_t *capacity, size_t count, size_t extra, size_t item_size)
{
    size_t most = SIZE_MAX / 2 / item_size;
    if (extra > most - count)
        return false;
    size_t grown = *capacity < 4 ? 8 : *capacity * 2;
    if (grown < count + extra || grown > most)
        grown = count + extra;

    void *items;
    memcpy(&items, items_address, sizeof items);
    items = realloc(items, platform_dense_size(grown * item_size));
    if (!items)
        return false;
    platform_advise_dense(items, grown * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool array_extend(void *items_address, size_t *capacity, size_t *count, size_t wanted,
                  size_t item_size)
{
    if (wanted > *capacity &&
        !array_grow(items_address, capacity, *count, wanted - *count, item_size))
        return false;
    char *items;
    memcpy(&items, items_address, sizeof items);
    memset(items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}

void *allocate_zeroed(size_t count, size_t item_size)
{
    void *items = calloc(count > 0 ? count : 1, item_size);
    platform_advise_dense(items, count * item_size);
    return items;
}
