/* The dominator tree. An object dominates another if every path from a root to the other leads
 * through it. It retains what it dominates, itself included: that is what a collection would free
 * if nothing referred to it. Soft references count as paths, and weak ones do not. */
#ifndef JAVA_DOMINATORS_H
#define JAVA_DOMINATORS_H

#include "java/graph.h"

struct java_dominated {
    uint32_t object;
    uint32_t end; /* it dominates the places from its own up to this one */
};

/* The reachable objects have places in depth-first order of the tree. Zeroed, it is empty. */
struct java_dominators {
    uint32_t count;
    struct java_dominated *order; /* by place */
    uint32_t *places;             /* by object; NO_INDEX if it is not reachable */
    uint64_t *bytes_before;       /* the sizes of all earlier places, for count + 1 places */
    uint64_t *native_before;      /* the same; NULL if no object owns native memory */
};

/* False if memory runs out. Free them even then. */
bool java_dominators_find(struct java_dominators *dominators, const struct java_graph *graph);
void java_dominators_free(struct java_dominators *dominators);

static inline int64_t java_shallow_at(const struct java_dominators *dominators, uint32_t place)
{
    return (int64_t)(dominators->bytes_before[place + 1] - dominators->bytes_before[place]);
}

static inline int64_t java_native_at(const struct java_dominators *dominators, uint32_t place)
{
    const uint64_t *before = dominators->native_before;
    return before ? (int64_t)(before[place + 1] - before[place]) : 0;
}

static inline int64_t java_retained_bytes(const struct java_dominators *dominators, uint32_t place)
{
    const uint64_t *before = dominators->bytes_before;
    return (int64_t)(before[dominators->order[place].end] - before[place]);
}

static inline int64_t java_retained_native(const struct java_dominators *dominators, uint32_t place)
{
    const uint64_t *before = dominators->native_before;
    return before ? (int64_t)(before[dominators->order[place].end] - before[place]) : 0;
}

/* What a set of objects retains, counting once what one of them retains through another. Zero it,
 * and add the objects in order of place. */
struct java_retention {
    int64_t bytes;
    int64_t native_bytes;
    uint32_t end;
};

static inline void java_retention_add(struct java_retention *retention,
                                      const struct java_dominators *dominators, uint32_t place)
{
    if (place < retention->end)
        return;
    retention->bytes += java_retained_bytes(dominators, place);
    retention->native_bytes += java_retained_native(dominators, place);
    retention->end = dominators->order[place].end;
}

/* The place of each place's immediate dominator, or NO_INDEX if it has none. The caller frees it.
 * NULL if memory runs out. */
uint32_t *java_dominator_places(const struct java_dominators *dominators);

#endif
