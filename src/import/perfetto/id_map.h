/* Maps a trace's 64-bit ids to indexes. Producers mostly count their ids up from 1, and those sit
 * in an array; sparse ids go to a hash table, so they cost no more than their number. */
#ifndef IMPORT_PERFETTO_ID_MAP_H
#define IMPORT_PERFETTO_ID_MAP_H

#include "base/table.h"

/* Zeroed, it is empty. */
struct id_map {
    index_array dense; /* values plus 1 */
    struct table sparse;
    size_t count;
};

void id_map_free(struct id_map *map);

bool id_map_set(struct id_map *map, uint64_t id, uint32_t value);

uint32_t id_map_get_sparse(const struct id_map *map, uint64_t id);

/* NO_INDEX if the id is not there. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t id)
{
    if (id < map->dense.count && map->dense.items[id] != 0)
        return map->dense.items[id] - 1;
    return id_map_get_sparse(map, id);
}

/* Replaces ids by their values, as far as the array has them and they are below `limit`. Returns
 * how many it replaced. */
static inline size_t id_map_replace_known(const struct id_map *map, uint32_t *ids, size_t count,
                                          uint32_t limit)
{
    const index_array dense = map->dense;
    size_t at = 0;
    for (; at < count && ids[at] < dense.count && dense.items[ids[at]] - 1 < limit; at++)
        ids[at] = dense.items[ids[at]] - 1;
    return at;
}

/* Numbers ids from 0 in the order they are first seen. NO_INDEX if memory runs out. */
static inline uint32_t id_map_number(struct id_map *map, uint64_t id)
{
    uint32_t number = id_map_get(map, id);
    if (number == NO_INDEX && id_map_set(map, id, (uint32_t)map->count))
        number = (uint32_t)map->count - 1;
    return number;
}

#endif
