/* The growable array. Zeroed, it is empty; free(array.items) releases it. A pointer into it goes
 * stale when it grows, so hold indexes. The macros evaluate `array` more than once. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Indexes are 32 bits wide, and this one stands for "none". */
#define NO_INDEX UINT32_MAX

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* For qsort: -1, 0 or 1. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define ARRAY(type)                                                   \
    struct {                                                          \
        type *items; /* NOLINT(bugprone-macro-parentheses): a type */ \
        size_t count;                                                 \
        size_t capacity;                                              \
    }

typedef ARRAY(uint32_t) index_array;

/* Makes room for `extra` more items. False if memory runs out. */
#define array_reserve(array, extra)                                           \
    ((extra) <= (array)->capacity - (array)->count ||                         \
     array_grow(&(array)->items, &(array)->capacity, (array)->count, (extra), \
                sizeof *(array)->items))

#define array_append(array, ...) \
    (array_reserve(array, 1) && ((array)->items[(array)->count++] = (__VA_ARGS__), true))

/* Adds zeroed items until there are at least `wanted`. */
#define array_extend_to(array, wanted)                                            \
    ((wanted) <= (array)->count ||                                                \
     array_extend(&(array)->items, &(array)->capacity, &(array)->count, (wanted), \
                  sizeof *(array)->items))

#define array_sort(array, compare)                                                               \
    ((array)->count > 1 ? qsort((array)->items, (array)->count, sizeof *(array)->items, compare) \
                        : (void)0)

/* The macros' slow paths. `items_address` is the address of the items pointer. */
bool array_grow(void *items_address, size_t *capacity, size_t count, size_t extra,
                size_t item_size);
bool array_extend(void *items_address, size_t *capacity, size_t *count, size_t wanted,
                  size_t item_size);

/* Like calloc, but NULL always means failure, even for no items. */
void *allocate_zeroed(size_t count, size_t item_size);

#endif
