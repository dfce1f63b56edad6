/* Which mapping each address of a process lies in. A later mapping replaces what it overlaps.
 *
 * It is a treap whose nodes are shared between a parent and its forked children until one of them
 * changes them. So neither a build's many forks nor a JIT's many mappings cost quadratic time. */
#ifndef IMPORT_PERF_DATA_ADDRESS_SPACE_H
#define IMPORT_PERF_DATA_ADDRESS_SPACE_H

#include "base/arena.h"
#include "base/array.h"

/* The memory of all address spaces. Zeroed, it is empty; free its arena. */
struct range_pool {
    struct arena arena;
    uint64_t serial;
};

/* Zeroed, it is empty. */
struct address_space {
    struct address_range *root;
    uint64_t owner;   /* only the ranges that carry this number may be changed in place */
    uint64_t version; /* two spaces of one version have the same mappings; 0 if it is empty */
};

/* False if memory runs out. */
bool address_space_map(struct address_space *space, struct range_pool *pool, uint64_t start,
                       uint64_t end, uint32_t mapping);

struct address_space address_space_fork(struct address_space *parent);

/* NO_INDEX if nothing is mapped there. */
uint32_t address_space_find(const struct address_space *space, uint64_t address);

#endif
