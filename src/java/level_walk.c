/* Perfetto gives each object to the first shortest path of a depth-first walk that takes roots by
 * class name and children by number. A breadth-first walk in the same order finds the same holders,
 * because it meets each level's objects in depth-first order, and it needs one pass and no stack.
 */
#include "java/level_walk.h"

enum {
    FEW_OBJECTS = 128,
    SHORT_LIST = 6,
};

#define FIRST_CHILD (UINT32_C(1) << 31)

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

static bool start_at(struct java_level_walk *walk, uint32_t item, uint32_t root_type)
{
    return array_append(&walk->level, item) && array_append(&walk->root_types, (uint8_t)root_type);
}

static bool start_at_roots(struct java_level_walk *walk)
{
    const struct java_graph *graph = walk->graph;
    size_t count = graph->roots.count;
    struct sorted_root *roots = allocate_zeroed(count, sizeof *roots);
    walk->met = allocate_zeroed(graph->objects.count / 64 + 1, sizeof *walk->met);
    bool ok = roots && walk->met;
    for (size_t i = 0; ok && i < count; i++) {
        struct java_root root = graph->roots.items[i];
        roots[i] = (struct sorted_root){java_type_of(graph, root.object)->name, root};
        meet(walk->met, root.object);
    }
    if (ok)
        qsort(roots, count, sizeof *roots, compare_roots);
    for (size_t i = 0; ok && i < count; i++)
        ok = start_at(walk, roots[i].root.object, roots[i].root.type);
    free(roots);
    return ok;
}

static bool start_at_top(struct java_level_walk *walk)
{
    const struct java_dominated *order = walk->dominators->order;
    uint8_t *root_types = java_root_types(walk->graph);
    bool ok = root_types != NULL;
    for (uint32_t place = 0; ok && place < walk->dominators->count; place = order[place].end)
        ok = start_at(walk, place, root_types[order[place].object]);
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
    free(walk->root_types.items);
    free(walk->children.items);
    free(walk->level.items);
    free(walk->next_level.items);
}

static int compare_items(const void *a, const void *b)
{
    return COMPARE(((const struct java_child *)a)->item, ((const struct java_child *)b)->item);
}

/* An object's children are few, and mostly in order already. */
static void sort_siblings(struct java_child *children, size_t count)
{
    enum {
        FEW = 8
    };
    for (size_t i = 1; i < count; i++) {
        struct java_child child = children[i];
        if ((children[i - 1].parent != child.parent) | (children[i - 1].item < child.item))
            continue;
        size_t at = i;
        for (; at > 0 && i - at < FEW && children[at - 1].parent == child.parent &&
               children[at - 1].item > child.item;
             at--)
            children[at] = children[at - 1];
        children[at] = child;
        if (i - at < FEW)
            continue;
        while (at > 0 && children[at - 1].parent == child.parent)
            at--;
        while (i + 1 < count && children[i + 1].parent == child.parent)
            i++;
        qsort(children + at, i + 1 - at, sizeof *children, compare_items);
    }
}

/* Copies SHORT_LIST references whatever the count, which spares most objects a branch on it. */
static bool gather_references(struct java_level_walk *walk, struct java_object row, uint32_t parent)
{
    const struct java_graph *graph = walk->graph;
    if (!array_reserve(&walk->children, (size_t)row.reference_count + SHORT_LIST))
        return false;
    const uint32_t *references = &graph->references.items[row.first_reference];
    struct java_child *room = walk->children.items + walk->children.count;
    uint32_t copied = 0;
    if (graph->references.count - row.first_reference >= SHORT_LIST) {
#pragma GCC unroll 8
        for (; copied < SHORT_LIST; copied++)
            room[copied] = (struct java_child){references[copied], parent};
    }
    for (; copied < row.reference_count; copied++)
        room[copied] = (struct java_child){references[copied], parent};
    walk->children.count += row.reference_count;
    return true;
}

/* Of the references that were gathered, keeps the objects that no earlier one has led to. */
static void keep_unmet(struct java_level_walk *walk)
{
    struct java_child *children = walk->children.items;
    uint64_t *met = walk->met;
    size_t kept = 0, count = walk->children.count;
    /* Where a child goes depends on the bit before, so the loop after this one cannot run ahead. */
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(
            &met[java_keeps_alive(children[i].item) ? java_target(children[i].item) / 64 : 0], 1);
    for (size_t i = 0; i < count; i++) {
        struct java_child child = children[i];
        if (!java_keeps_alive(child.item))
            continue;
        child.item = java_target(child.item);
        children[kept] = child;
        kept += meet(met, child.item);
    }
    walk->children.count = kept;
    sort_siblings(children, kept);
}

static struct java_visit visit_of(uint32_t object, struct java_object row, uint32_t item)
{
    return (struct java_visit){object, row.type, row.size, JAVA_NO_ROOT, item & FIRST_CHILD, false};
}

/* An object leads to its references, and they to their bits. Taking a few objects through one step
 * at a time lets their cache misses overlap. */
static bool visit_by_references(struct java_level_walk *walk, uint32_t count,
                                struct java_visit *visits)
{
    const struct java_graph *graph = walk->graph;
    const uint32_t *level = &walk->level.items[walk->place];
    size_t later = walk->level.count - walk->place - count;
    struct java_object rows[FEW_OBJECTS];
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = graph->objects.items[level[i] & ~FIRST_CHILD];
        size_t first = rows[i].first_reference, last = first + SHORT_LIST - 1;
        __builtin_prefetch(&graph->references.items[first]);
        __builtin_prefetch(&graph->references.items[last < graph->references.count ? last : first]);
        visits[i] = visit_of(level[i] & ~FIRST_CHILD, rows[i], level[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (i < later)
            __builtin_prefetch(&graph->objects.items[level[count + i] & ~FIRST_CHILD]);
        if (!gather_references(walk, rows[i], i))
            return false;
    }
    keep_unmet(walk);
    return true;
}

static bool visit_by_dominators(struct java_level_walk *walk, uint32_t count,
                                struct java_visit *visits)
{
    const struct java_dominated *order = walk->dominators->order;
    const struct java_object *objects = walk->graph->objects.items;
    const uint32_t *level = &walk->level.items[walk->place];
    for (uint32_t i = 0; i < count; i++)
        __builtin_prefetch(&objects[order[level[i] & ~FIRST_CHILD].object]);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = level[i] & ~FIRST_CHILD;
        visits[i] = visit_of(order[place].object, objects[order[place].object], level[i]);
        for (uint32_t child = place + 1; child < order[place].end; child = order[child].end) {
            if (!array_append(&walk->children, (struct java_child){child, i}))
                return false;
        }
    }
    return true;
}

static bool visit_few(struct java_level_walk *walk, uint32_t count, struct java_visit *visits)
{
    walk->children.count = 0;
    if (walk->dominators ? !visit_by_dominators(walk, count, visits)
                         : !visit_by_references(walk, count, visits))
        return false;
    for (uint32_t i = 0; walk->root_types.count > 0 && i < count; i++)
        visits[i].root_type = walk->root_types.items[walk->place + i];
    index_array *next = &walk->next_level;
    if (!array_reserve(next, walk->children.count))
        return false;
    uint32_t parent = NO_INDEX;
    for (size_t i = 0; i < walk->children.count; i++) {
        struct java_child child = walk->children.items[i];
        next->items[next->count + i] = child.item | (child.parent != parent ? FIRST_CHILD : 0);
        parent = child.parent;
        visits[parent].has_children = true;
    }
    next->count += walk->children.count;
    return true;
}

bool java_level_walk_next(struct java_level_walk *walk, size_t count, java_visit_array *visits)
{
    visits->count = 0;
    if (!array_reserve(visits, count + FEW_OBJECTS + 1))
        return false;
    while (visits->count < count && walk->level.count > 0) {
        size_t left = walk->level.count - walk->place;
        uint32_t few = left < FEW_OBJECTS ? (uint32_t)left : FEW_OBJECTS;
        if (!visit_few(walk, few, visits->items + visits->count))
            return false;
        visits->count += few;
        walk->place += few;
        if (few < left)
            continue;
        visits->items[visits->count++] = (struct java_visit){.object = NO_INDEX};
        index_array done = walk->level;
        walk->level = walk->next_level;
        walk->next_level = done;
        walk->next_level.count = walk->root_types.count = walk->place = 0;
    }
    return true;
}
