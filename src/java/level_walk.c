/* Perfetto gives each object to the first shortest path of a depth-first walk that takes roots by
 * class name and children by number. A breadth-first walk in the same order finds the same holders,
 * because it meets each level's objects in depth-first order, and it needs one pass and no stack.
 */
#include "java/level_walk.h"

struct sorted_root {
    const char *class_name;
    struct java_root root;
};

static int compare_roots(const void *a, const void *b)
{
    const struct sorted_root *left = a, *right = b;
    int order =
        left->class_name == right->class_name ? 0 : strcmp(left->class_name, right->class_name);
    return order != 0 ? order : COMPARE(left->root.object, right->root.object);
}

/* False if the object was met before. */
static bool meet(uint64_t *met, uint32_t object)
{
    uint64_t word = met[object / 64], bit = (uint64_t)1 << object % 64;
    met[object / 64] = word | bit;
    return !(word & bit);
}

static bool start_at_roots(struct java_level_walk *walk)
{
    const struct java_graph *graph = walk->graph;
    size_t count = graph->roots.count;
    struct sorted_root *roots = allocate_zeroed(count, sizeof *roots);
    walk->met = allocate_zeroed(graph->objects.count / 64 + 1, sizeof *walk->met);
    bool ok = roots && walk->met && array_extend_to(&walk->level, count);
    for (size_t i = 0; ok && i < count; i++) {
        struct java_root root = graph->roots.items[i];
        roots[i] = (struct sorted_root){java_type_of(graph, root.object)->name, root};
        meet(walk->met, root.object);
    }
    if (ok)
        qsort(roots, count, sizeof *roots, compare_roots);
    for (size_t i = 0; ok && i < count; i++)
        walk->level.items[i] = (struct java_waiting){roots[i].root.object, roots[i].root.type};
    free(roots);
    return ok;
}

static bool start_at_top(struct java_level_walk *walk)
{
    const struct java_dominated *order = walk->dominators->order;
    uint8_t *root_types = java_root_types(walk->graph);
    bool ok = root_types != NULL;
    for (uint32_t place = 0; ok && place < walk->dominators->count; place = order[place].end)
        ok = array_append(&walk->level,
                          (struct java_waiting){place, root_types[order[place].object]});
    free(root_types);
    return ok;
}

bool java_level_walk_start(struct java_level_walk *walk, const struct java_graph *graph,
                           const struct java_dominators *dominators)
{
    *walk = (struct java_level_walk){.graph = graph, .dominators = dominators};
    return dominators ? start_at_top(walk) : start_at_roots(walk);
}

void java_level_walk_free(struct java_level_walk *walk)
{
    free(walk->met);
    free(walk->level.items);
    free(walk->next_level.items);
}

static int compare_items(const void *a, const void *b)
{
    return COMPARE(((const struct java_waiting *)a)->item, ((const struct java_waiting *)b)->item);
}

/* Children are few, and mostly in order already. */
static void sort_children(struct java_waiting *children, size_t count)
{
    enum {
        FEW = 16
    };
    for (size_t i = 1; i < count; i++) {
        uint32_t item = children[i].item;
        if (children[i - 1].item < item)
            continue;
        if (count > FEW) {
            qsort(children, count, sizeof *children, compare_items);
            return;
        }
        size_t at = i;
        for (; at > 0 && children[at - 1].item > item; at--)
            children[at].item = children[at - 1].item;
        children[at].item = item;
    }
}

/* Queues the objects that no earlier one has referred to. */
static bool queue_referred(struct java_level_walk *walk, struct java_object row, uint32_t holder)
{
    java_level *next = &walk->next_level;
    if (row.reference_count == 0)
        return true;
    if (!array_reserve(next, row.reference_count))
        return false;
    const uint32_t *references = &walk->graph->references.items[row.first_reference];
    struct java_waiting *children = next->items + next->count;
    uint64_t *met = walk->met;
    size_t count = 0;
    for (uint32_t i = 0; i < row.reference_count; i++) {
        if (!java_keeps_alive(references[i]))
            continue;
        children[count] = (struct java_waiting){java_target(references[i]), holder};
        count += meet(met, java_target(references[i]));
    }
    next->count += count;
    sort_children(children, count);
    return true;
}

static bool queue_dominated(struct java_level_walk *walk, uint32_t place, uint32_t holder)
{
    const struct java_dominated *order = walk->dominators->order;
    for (uint32_t child = place + 1; child < order[place].end; child = order[child].end) {
        if (!array_append(&walk->next_level, (struct java_waiting){child, holder}))
            return false;
    }
    return true;
}

/* An object points to its references, and they to their bits. Each is fetched some visits ahead,
 * so that the cache misses overlap. */
static inline __attribute__((always_inline)) void fetch_ahead(const struct java_level_walk *walk,
                                                              size_t place)
{
    enum {
        OBJECT_AHEAD = 48,
        REFERENCES_AHEAD = 24
    };
    const struct java_waiting *level = walk->level.items;
    const struct java_object *objects = walk->graph->objects.items;
    if (place + OBJECT_AHEAD >= walk->level.count)
        return;
    __builtin_prefetch(&objects[level[place + OBJECT_AHEAD].item]);
    __builtin_prefetch(java_references(walk->graph, level[place + REFERENCES_AHEAD].item));
}

static bool visit(struct java_level_walk *walk, uint32_t place, struct java_visit *out)
{
    struct java_waiting waiting = walk->level.items[place];
    uint32_t object =
        walk->dominators ? walk->dominators->order[waiting.item].object : waiting.item;
    struct java_object row = walk->graph->objects.items[object];
    *out = (struct java_visit){object, waiting.holder, row.type, row.size};
    if (walk->dominators)
        return queue_dominated(walk, waiting.item, place);
    fetch_ahead(walk, place);
    return queue_referred(walk, row, place);
}

bool java_level_walk_next(struct java_level_walk *walk, size_t count, java_visit_array *visits)
{
    visits->count = 0;
    if (!array_reserve(visits, count + 1))
        return false;
    size_t made = 0;
    while (made < count && walk->level.count > 0) {
        if (!visit(walk, walk->place++, &visits->items[made++]))
            return false;
        if (walk->place < walk->level.count)
            continue;
        visits->items[made++] = (struct java_visit){.object = NO_INDEX};
        java_level done = walk->level;
        walk->level = walk->next_level;
        walk->next_level = done;
        walk->next_level.count = walk->place = 0;
    }
    visits->count = made;
    return true;
}
