/* A stable sort by a 64-bit key, several times faster than qsort on long arrays. */
#ifndef BASE_RADIX_SORT_H
#define BASE_RADIX_SORT_H

#include "base/array.h"

struct keyed_index {
    uint64_t key;
    uint32_t index; /* of what the key belongs to */
    uint32_t extra; /* the caller's */
};

typedef ARRAY(struct keyed_index) keyed_index_array;

/* The two arrays can swap their memory, so keep `scratch` for the next sort or free it. False if
 * memory runs out. */
bool radix_sort(keyed_index_array *entries, keyed_index_array *scratch);

#endif
