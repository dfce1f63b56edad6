#include "symbols/lookup.h"

void lookup_free(struct lookup *lookup)
{
    free(lookup->frames.items);
    free(lookup->addresses);
    free(lookup->results);
    arena_free(&lookup->memory);
    *lookup = (struct lookup){0};
}

bool lookup_add(struct lookup *lookup, uint32_t frame, uint64_t address)
{
    return array_append(&lookup->frames, (struct wanted_frame){address, frame});
}

static int compare_frames(const void *left, const void *right)
{
    const struct wanted_frame *a = left, *b = right;
    return COMPARE(a->address, b->address);
}

bool lookup_prepare(struct lookup *lookup)
{
    array_sort(&lookup->frames, compare_frames);
    lookup->addresses = allocate_zeroed(lookup->frames.count, sizeof *lookup->addresses);
    if (!lookup->addresses)
        return false;
    for (size_t i = 0; i < lookup->frames.count; i++) {
        uint64_t address = lookup->frames.items[i].address;
        if (lookup->count == 0 || address != lookup->addresses[lookup->count - 1])
            lookup->addresses[lookup->count++] = address;
    }
    lookup->results = allocate_zeroed(lookup->count, sizeof *lookup->results);
    return lookup->results != NULL;
}

size_t lookup_first_from(const struct lookup *lookup, uint64_t address)
{
    size_t low = 0, high = lookup->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lookup->addresses[middle] < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct source_line *lookup_new_lines(struct lookup *lookup, size_t index, size_t count)
{
    struct source_line *lines = arena_allocate(&lookup->memory, count * sizeof *lines);
    if (!lines)
        return NULL;
    for (size_t i = 0; i < count; i++)
        lines[i] = (struct source_line){.function = "", .file = ""};
    lookup->results[index] = (struct address_lines){lines, (uint32_t)count, false};
    return lines;
}

bool lookup_set_function(struct lookup *lookup, size_t index, const char *name)
{
    struct address_lines *result = &lookup->results[index];
    if (result->count == 0 && !lookup_new_lines(lookup, index, 1))
        return false;
    result->lines[result->count - 1].function = name;
    return true;
}

bool lookup_apply(const struct lookup *lookup, struct frame_table *table)
{
    size_t index = 0;
    for (size_t i = 0; i < lookup->frames.count; i++) {
        struct wanted_frame wanted = lookup->frames.items[i];
        if (lookup->addresses[index] != wanted.address)
            index++;
        struct address_lines result = lookup->results[index];
        struct named_frame *frame = &table->frames.items[wanted.frame];
        if (result.is_guess && frame->row.name[0] != '\0')
            continue;
        if (!frame_table_set_lines(table, wanted.frame, result.lines, result.count))
            return false;
        frame->is_looked_up = frame->line_count > 0;
    }
    return true;
}
