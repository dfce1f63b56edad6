#include "import/perf_data/address_space.h"

#include "base/table.h"

/* A range holds up to its end or to the next range's start, whichever is first. */
struct address_range {
    uint64_t start;
    uint64_t end;
    struct address_range *lower;
    struct address_range *higher;
    uint64_t owner;
    uint32_t priority;
    uint32_t mapping;
};

static const struct address_range *find_range(const struct address_range *range, uint64_t address)
{
    const struct address_range *nearest = NULL;
    while (range) {
        if (range->start <= address)
            nearest = range;
        range = range->start <= address ? range->higher : range->lower;
    }
    return nearest && address < nearest->end ? nearest : NULL;
}

uint32_t address_space_find(const struct address_space *space, uint64_t address)
{
    const struct address_range *range = find_range(space->root, address);
    return range ? range->mapping : NO_INDEX;
}

struct address_space address_space_fork(struct address_space *parent)
{
    parent->owner = 0;
    return *parent;
}

struct change {
    struct range_pool *pool;
    uint64_t owner;
    bool failed;
};

static struct address_range *add_range(struct change *change, struct address_range contents)
{
    struct address_range *range = arena_allocate(&change->pool->arena, sizeof *range);
    change->failed |= !range;
    contents.owner = change->owner;
    if (range)
        *range = contents;
    return range;
}

static struct address_range *new_range(struct change *change, uint64_t start, uint64_t end,
                                       uint32_t mapping)
{
    uint64_t serial = ++change->pool->serial;
    return add_range(change, (struct address_range){
                                 start, end, .mapping = mapping,
                                 .priority = (uint32_t)digest_of(&serial, sizeof serial).low});
}

static struct address_range *changeable(struct change *change, struct address_range *range)
{
    return !range || range->owner == change->owner ? range : add_range(change, *range);
}

/* Parts a tree into the ranges that start below `address` and the rest. */
static void split(struct change *change, struct address_range *range, uint64_t address,
                  struct address_range **below, struct address_range **rest)
{
    while ((range = changeable(change, range))) {
        if (range->start < address) {
            *below = range;
            below = &range->higher;
            range = range->higher;
        } else {
            *rest = range;
            rest = &range->lower;
            range = range->lower;
        }
    }
    *below = *rest = NULL;
}

static struct address_range *join(struct change *change, struct address_range *low,
                                  struct address_range *high)
{
    struct address_range *root, **slot = &root;
    while (low && high) {
        bool is_low = low->priority > high->priority;
        struct address_range *range = *slot = changeable(change, is_low ? low : high);
        if (!range)
            return NULL;
        slot = is_low ? &range->higher : &range->lower;
        if (is_low)
            low = *slot;
        else
            high = *slot;
    }
    *slot = low ? low : high;
    return root;
}

bool address_space_map(struct address_space *space, struct range_pool *pool, uint64_t start,
                       uint64_t end, uint32_t mapping)
{
    space->version = ++pool->serial;
    if (space->owner == 0)
        space->owner = space->version;
    struct change change = {pool, space->owner, false};
    const struct address_range *last = find_range(space->root, end);
    struct address_range *remainder =
        last && last->start < end ? new_range(&change, end, last->end, last->mapping) : NULL;
    struct address_range *below, *replaced, *above;
    split(&change, space->root, start, &below, &above);
    split(&change, above, end, &replaced, &above);
    below = join(&change, below, new_range(&change, start, end, mapping));
    space->root = join(&change, below, join(&change, remainder, above));
    return !change.failed;
}
