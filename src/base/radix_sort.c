#include "base/radix_sort.h"

enum {
    DIGIT_BITS = 11,
    DIGIT_VALUES = 1 << DIGIT_BITS,
};

static void sort_by_digit(const keyed_index_array *from, keyed_index_array *to, uint64_t least,
                          unsigned shift)
{
    uint32_t starts[DIGIT_VALUES] = {0};
    const struct keyed_index *entries = from->items, *end = entries + from->count;
    for (const struct keyed_index *entry = entries; entry < end; entry++)
        starts[(entry->key - least) >> shift & (DIGIT_VALUES - 1)]++;
    for (uint32_t digit = 0, start = 0; digit < DIGIT_VALUES; digit++) {
        uint32_t count = starts[digit];
        starts[digit] = start;
        start += count;
    }
    struct keyed_index *sorted = to->items;
    for (const struct keyed_index *entry = entries; entry < end; entry++)
        sorted[starts[(entry->key - least) >> shift & (DIGIT_VALUES - 1)]++] = *entry;
    to->count = from->count;
}

/* It passes over only the bits in which the keys differ. */
bool radix_sort(keyed_index_array *entries, keyed_index_array *scratch)
{
    uint64_t least = UINT64_MAX, greatest = 0;
    bool is_sorted = true;
    for (size_t i = 0; i < entries->count; i++) {
        uint64_t key = entries->items[i].key;
        is_sorted &= key >= greatest;
        least = key < least ? key : least;
        greatest = key > greatest ? key : greatest;
    }
    if (is_sorted)
        return true;
    scratch->count = 0;
    if (!array_reserve(scratch, entries->count))
        return false;
    for (unsigned shift = 0; shift < 64 && (greatest - least) >> shift != 0; shift += DIGIT_BITS) {
        sort_by_digit(entries, scratch, least, shift);
        keyed_index_array sorted = *scratch;
        *scratch = *entries;
        *entries = sorted;
    }
    return true;
}
