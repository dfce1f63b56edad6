/* Sorts any number of records by a key, in fixed memory. Records with equal keys stay in the order
 * in which they were added. A chunk that fills up is sorted and spilled on another thread. */
#ifndef TIMELINE_SORTER_H
#define TIMELINE_SORTER_H

#include "base/radix_sort.h"
#include "base/workers.h"
#include "timeline/spill_file.h"

struct sort_chunk {
    struct buffer bytes;
    keyed_index_array entries; /* `index` is a record's offset, and `extra` its size */
};

/* It must not move. It takes at most about three times `chunk_bytes`. */
struct sorter {
    size_t chunk_bytes; /* of records and their entries */
    struct workers *workers;
    struct error *error;
    uint64_t count;
    bool failed; /* tells why sorter_next returned false */
    struct sort_chunk filling;
    size_t next_entry; /* while records that were never spilled are read */
    bool has_spilled;

    struct background_thread background; /* owns the rest while it is busy */
    struct sort_chunk spilling;
    keyed_index_array scratch;
    struct spill_file file;
};

void sorter_init(struct sorter *sorter, size_t chunk_bytes, struct workers *workers,
                 struct error *error);

/* Leaves it empty. */
void sorter_free(struct sorter *sorter);

bool sorter_spill(struct sorter *sorter);

/* Where a record of up to `size` bytes may be written, before sorter_commit. NULL on failure. */
static inline uint8_t *sorter_room(struct sorter *sorter, size_t size)
{
    struct sort_chunk *chunk = &sorter->filling;
    if (chunk->bytes.size + chunk->entries.count * sizeof(struct keyed_index) >=
            sorter->chunk_bytes &&
        !sorter_spill(sorter))
        return NULL;
    return array_reserve(&chunk->entries, 1) ? buffer_room(&chunk->bytes, size + RECORD_SLACK)
                                             : NULL;
}

static inline void sorter_commit(struct sorter *sorter, uint64_t key, const uint8_t *end)
{
    struct sort_chunk *chunk = &sorter->filling;
    size_t start = chunk->bytes.size;
    chunk->bytes.size = (size_t)(end - chunk->bytes.data);
    chunk->entries.items[chunk->entries.count++] =
        (struct keyed_index){key, (uint32_t)start, (uint32_t)(chunk->bytes.size - start)};
    sorter->count++;
}

bool sorter_add(struct sorter *sorter, uint64_t key, struct span bytes);

/* Ends the adding, and goes to the first record. It may be called again. */
bool sorter_rewind(struct sorter *sorter);

/* False at the end, or after setting `failed`. The bytes are valid until the next call, and are not
 * aligned. */
bool sorter_next(struct sorter *sorter, struct sorted_record *record);

#endif
