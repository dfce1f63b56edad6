/* Numbers object ids from 0, in the order they first come. Ids are mostly addresses, so each page
 * of the heap gets an array with a place for each address, and a lookup costs one cache miss. Once
 * such arrays would outweigh the objects, the ids of further pages go to a hash table. */
#ifndef JAVA_OBJECT_NUMBERS_H
#define JAVA_OBJECT_NUMBERS_H

#include "base/table.h"

/* Zeroed, it is empty. */
struct object_numbers {
    uint32_t count;
    struct table pages;
    struct page *recent_pages; /* spares most lookups the table */
    index_array places;        /* numbers plus 1 */
    struct table scattered;
};

void object_numbers_free(struct object_numbers *numbers);

/* The id 0 is null, and gives NO_INDEX. False if memory runs out. */
bool object_numbers_add_all(struct object_numbers *numbers, const uint64_t *ids, size_t count,
                            uint32_t *out);

/* NO_INDEX if it never came. */
uint32_t object_numbers_find(const struct object_numbers *numbers, uint64_t id);

/* Writes the id of each number. */
void object_numbers_list(const struct object_numbers *numbers, uint64_t *ids);

#endif
