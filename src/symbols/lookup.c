#include "symbols/lookup.h"

enum {
    PREFETCH_DISTANCE = 16
};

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
    return array_append(&lookup->frames, (struct keyed_index){address, frame, 0});
}

bool lookup_prepare(struct lookup *lookup)
{
    keyed_index_array scratch = {0};
    bool is_sorted = radix_sort(&lookup->frames, &scratch);
    free(scratch.items);
    lookup->addresses = allocate_zeroed(lookup->frames.count, sizeof *lookup->addresses);
    if (!is_sorted || !lookup->addresses)
        return false;
    for (size_t i = 0; i < lookup->frames.count; i++) {
        uint64_t address = lookup->frames.items[i].key;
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

/* Whether the two have the same texts, and need nothing from their frames. */
static bool differ_only_in_numbers(struct address_lines a, struct address_lines b)
{
    for (size_t i = 0; a.count == b.count && i < a.count; i++)
        if (a.lines[i].function != b.lines[i].function || a.lines[i].file != b.lines[i].file ||
            a.lines[i].function[0] == '\0' || a.lines[i].function[0] == '?')
            return false;
    return a.count == b.count && a.count > 0;
}

static bool copy_with_numbers(struct frame_table *table, struct named_frame *frame,
                              const struct source_line *texts, struct address_lines numbers)
{
    struct source_line *lines = arena_allocate(&table->lines, numbers.count * sizeof *lines);
    if (!lines)
        return false;
    for (size_t i = 0; i < numbers.count; i++) {
        lines[i] = texts[i];
        lines[i].line = texts[i].file[0] != '\0' ? numbers.lines[i].line : 0;
    }
    frame->lines = lines;
    frame->line_count = numbers.count;
    return true;
}

/* Neighbouring addresses are mostly in the same functions, whose names are then interned once. */
bool lookup_apply(const struct lookup *lookup, struct frame_table *table)
{
    const struct keyed_index *wanted = lookup->frames.items;
    struct address_lines last = {0};
    const struct source_line *last_interned = NULL;
    for (size_t i = 0, index = 0; i < lookup->frames.count; i++) {
        if (i + PREFETCH_DISTANCE < lookup->frames.count)
            __builtin_prefetch(&table->frames.items[wanted[i + PREFETCH_DISTANCE].index].lines);
        index += lookup->addresses[index] != wanted[i].key;
        struct address_lines result = lookup->results[index];
        struct named_frame *frame = &table->frames.items[wanted[i].index];
        if (result.is_guess && frame->row.name[0] != '\0')
            continue;
        if (last_interned && differ_only_in_numbers(result, last)
                ? !copy_with_numbers(table, frame, last_interned, result)
                : !frame_table_set_lines(table, wanted[i].index, result.lines, result.count))
            return false;
        frame->is_looked_up = frame->line_count > 0;
        last = result;
        last_interned = frame->lines;
    }
    return true;
}
