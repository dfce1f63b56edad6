/* Perfetto gives each object to the first shortest path of a depth-first walk that takes roots by
 * class name and children by number. A breadth-first walk in the same order finds the same holders,
 * because it meets each level's objects in depth-first order, and it needs one pass and no stack.
 */
#include "java/level_walk.h"

enum {
    FEW_OBJECTS = 256
};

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

/* An object's children are few, and mostly in order already. */
static void sort_siblings(struct java_waiting *children, size_t count)
{
    enum {
        FEW = 8
    };
    for (size_t i = 1; i < count; i++) {
        struct java_waiting child = children[i];
        if ((children[i - 1].holder != child.holder) | (children[i - 1].item < child.item))
            continue;
        size_t at = i;
        for (; at > 0 && i - at < FEW && children[at - 1].holder == child.holder &&
               children[at - 1].item > child.item;
             at--)
            children[at] = children[at - 1];
        children[at] = child;
        if (i - at < FEW)
            continue;
        while (at > 0 && children[at - 1].holder == child.holder)
            at--;
        while (i + 1 < count && children[i + 1].holder == child.holder)
            i++;
        qsort(children + at, i + 1 - at, sizeof *children, compare_items);
    }
}

/* Copies SHORT_LIST references whatever the count, which spares most objects a branch on it. */
static bool gather_references(const struct java_graph *graph, struct java_object row,
                              uint32_t holder, java_level *out)
{
    enum {
        SHORT_LIST = 8
    };
    if (!array_reserve(out, (size_t)row.reference_count + SHORT_LIST))
        return false;
    const uint32_t *references = &graph->references.items[row.first_reference];
    struct java_waiting *room = out->items + out->count;
    uint32_t copied = 0;
    if (graph->references.count - row.first_reference >= SHORT_LIST) {
#pragma GCC unroll 8
        for (; copied < SHORT_LIST; copied++)
            room[copied] = (struct java_waiting){references[copied], holder};
    }
    for (; copied < row.reference_count; copied++)
        room[copied] = (struct java_waiting){references[copied], holder};
    out->count += row.reference_count;
    return true;
}

/* Of the references from `first` on, keeps the objects that no earlier one has led to. */
static void keep_unmet(uint64_t *met, java_level *level, size_t first)
{
    struct java_waiting *items = level->items;
    size_t kept = first, count = level->count;
    for (size_t i = first; i < count; i++) {
        struct java_waiting next = items[i];
        if (!java_keeps_alive(next.item))
            continue;
        next.item = java_target(next.item);
        items[kept] = next;
        kept += meet(met, next.item);
    }
    level->count = kept;
    sort_siblings(items + first, kept - first);
}

/* An object leads to its references, and they to their bits. Taking a few objects through one step
 * at a time lets their cache misses overlap. */
static bool visit_by_references(struct java_level_walk *walk, uint32_t count,
                                struct java_visit *visits)
{
    const struct java_graph *graph = walk->graph;
    const struct java_waiting *level = &walk->level.items[walk->place];
    size_t later = walk->level.count - walk->place - count;
    struct java_object rows[FEW_OBJECTS];
    for (uint32_t i = 0; i < count; i++) {
        rows[i] = graph->objects.items[level[i].item];
        __builtin_prefetch(&graph->references.items[rows[i].first_reference]);
        visits[i] = (struct java_visit){level[i].item, level[i].holder, rows[i].type, rows[i].size};
    }
    size_t first = walk->next_level.count;
    for (uint32_t i = 0; i < count; i++) {
        if (i < later)
            __builtin_prefetch(&graph->objects.items[level[count + i].item]);
        if (!gather_references(graph, rows[i], walk->place + i, &walk->next_level))
            return false;
    }
    keep_unmet(walk->met, &walk->next_level, first);
    return true;
}

static bool visit_by_dominators(struct java_level_walk *walk, uint32_t count,
                                struct java_visit *visits)
{
    const struct java_dominated *order = walk->dominators->order;
    for (uint32_t i = 0; i < count; i++) {
        struct java_waiting waiting = walk->level.items[walk->place + i];
        struct java_dominated own = order[waiting.item];
        struct java_object row = walk->graph->objects.items[own.object];
        visits[i] = (struct java_visit){own.object, waiting.holder, row.type, row.size};
        for (uint32_t child = waiting.item + 1; child < own.end; child = order[child].end) {
            if (!array_append(&walk->next_level, (struct java_waiting){child, walk->place + i}))
                return false;
        }
    }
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
        struct java_visit *room = visits->items + visits->count;
        if (walk->dominators ? !visit_by_dominators(walk, few, room)
                             : !visit_by_references(walk, few, room))
            return false;
        visits->count += few;
        walk->place += few;
        if (few < left)
            continue;
        visits->items[visits->count++] = (struct java_visit){.object = NO_INDEX};
        java_level done = walk->level;
        walk->level = walk->next_level;
        walk->next_level = done;
        walk->next_level.count = walk->place = 0;
    }
    return true;
}
