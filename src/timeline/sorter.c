#include "timeline/sorter.h"

enum {
    MAX_RECORD_BYTES = 1 << 30 /* offsets in a chunk have 32 bits */
};

void sorter_init(struct sorter *sorter, size_t chunk_bytes, struct workers *workers,
                 struct error *error)
{
    *sorter = (struct sorter){.chunk_bytes = chunk_bytes, .workers = workers, .error = error};
}

static void free_chunk(struct sort_chunk *chunk)
{
    buffer_free(&chunk->bytes);
    free(chunk->entries.items);
    *chunk = (struct sort_chunk){0};
}

static void free_scratch(struct sorter *sorter)
{
    free_chunk(&sorter->spilling);
    free(sorter->scratch.items);
    sorter->scratch = (keyed_index_array){0};
}

void sorter_free(struct sorter *sorter)
{
    background_free(&sorter->background);
    free_chunk(&sorter->filling);
    free_scratch(sorter);
    spill_file_free(&sorter->file);
    sorter_init(sorter, sorter->chunk_bytes, sorter->workers, sorter->error);
}

static struct sorted_record record_at(const struct sort_chunk *chunk, size_t index)
{
    struct keyed_index entry = chunk->entries.items[index];
    return (struct sorted_record){entry.key, {chunk->bytes.data + entry.index, entry.extra}};
}

static bool write_run(void *context, struct error *error)
{
    enum {
        PREFETCH_DISTANCE = 32
    };
    struct sorter *sorter = context;
    struct sort_chunk *chunk = &sorter->spilling;
    if (!radix_sort(&chunk->entries, &sorter->scratch))
        return false;
    for (size_t i = 0; i < chunk->entries.count; i++) {
        if (i + PREFETCH_DISTANCE < chunk->entries.count)
            __builtin_prefetch(record_at(chunk, i + PREFETCH_DISTANCE).bytes.data);
        if (!spill_file_add(&sorter->file, record_at(chunk, i), error))
            return false;
    }
    chunk->bytes.size = chunk->entries.count = 0;
    return spill_file_end_run(&sorter->file, error);
}

bool sorter_spill(struct sorter *sorter)
{
    if (!background_wait(&sorter->background, sorter->error))
        return false;
    struct sort_chunk emptied = sorter->spilling;
    sorter->spilling = sorter->filling;
    sorter->filling = emptied;
    sorter->has_spilled = true;
    background_start(&sorter->background, sorter->workers, write_run, sorter);
    return true;
}

bool sorter_add(struct sorter *sorter, uint64_t key, struct span bytes)
{
    if (bytes.size > MAX_RECORD_BYTES)
        return fail(sorter->error, T2P_ERROR_LIMIT, "one event takes more than %d GiB of text",
                    MAX_RECORD_BYTES >> 30);
    uint8_t *room = sorter_room(sorter, bytes.size);
    if (!room)
        return false;
    memcpy(room, bytes.data, bytes.size);
    sorter_commit(sorter, key, room + bytes.size);
    return true;
}

bool sorter_rewind(struct sorter *sorter)
{
    sorter->next_entry = 0;
    bool ok = sorter->has_spilled ? (sorter->filling.entries.count == 0 || sorter_spill(sorter)) &&
                                        background_wait(&sorter->background, sorter->error)
                                  : radix_sort(&sorter->filling.entries, &sorter->scratch);
    background_free(&sorter->background);
    free_scratch(sorter);
    if (!ok || !sorter->has_spilled)
        return ok;
    free_chunk(&sorter->filling);
    return spill_file_merge(&sorter->file, sorter->chunk_bytes, sorter->error);
}

bool sorter_next(struct sorter *sorter, struct sorted_record *record)
{
    if (sorter->has_spilled) {
        sorter->failed = !spill_file_next(&sorter->file, record, sorter->error);
        return !sorter->failed && record->bytes.data;
    }
    if (sorter->next_entry == sorter->filling.entries.count)
        return false;
    *record = record_at(&sorter->filling, sorter->next_entry++);
    return true;
}
