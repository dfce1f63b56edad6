#include "import/perfetto/id_map.h"

struct sparse_entry {
    uint64_t key;
    uint32_t value;
};

void id_map_free(struct id_map *map)
{
    free(map->dense.items);
    table_free(&map->sparse);
    *map = (struct id_map){0};
}

uint32_t id_map_get_sparse(const struct id_map *map, uint64_t id)
{
    const struct sparse_entry *entry = table_find(&map->sparse, &id);
    return entry ? entry->value : NO_INDEX;
}

bool id_map_set(struct id_map *map, uint64_t id, uint32_t value)
{
    map->count += id_map_get(map, id) == NO_INDEX;
    /* An eighth full, the array is still no larger than the hash table would be. */
    if (id < map->dense.count || id < 8 * map->count + 64) {
        if (!array_extend_to(&map->dense, (size_t)id + 1))
            return false;
        map->dense.items[id] = value + 1;
        return true;
    }
    if (map->sparse.record_size == 0)
        map->sparse = TABLE_OF(struct sparse_entry);
    struct sparse_entry *entry = table_intern(&map->sparse, &id, NULL);
    if (entry)
        entry->value = value;
    return entry != NULL;
}
