/* Perfetto gives each object to the first shortest path of a depth-first walk that takes roots by
 * class name and children by rank. A breadth-first walk in the same order finds the same owners,
 * because it meets each level's objects in depth-first order, and it needs one pass and no stack.
 */
#include "import/perfetto/java_tree.h"

#include "import/perfetto/importer.h"
#include "import/perfetto/java_fields.h"

enum {
    FEW_OBJECTS = 128
};

struct node_key {
    uint32_t parent;
    uint32_t label;
};

struct node {
    struct node_key key;
    int64_t count;
    int64_t size_bytes;
};

/* The objects at one distance from the roots, and the node that each belongs in. */
struct level {
    index_array ranks;
    ARRAY(struct node_key) keys; /* they get their labels when the level's turn comes */
};

struct walk {
    struct importer *importer;
    struct java_graph *graph;
    struct process_health *health;
    uint64_t *unclaimed; /* a bit for each object; unlike the objects, it fits in the cache */
    struct table native_sizes;
    struct table nodes;
    index_array type_labels; /* plus 1, or 0 until it is first needed */
    struct level level;
    struct level next_level;
};

struct sorted_root {
    struct span class_name;
    uint32_t rank;
};

static bool mark_defined_objects(struct walk *walk)
{
    const struct java_graph *graph = walk->graph;
    walk->unclaimed = allocate_zeroed(graph->objects.count / 64 + 1, sizeof *walk->unclaimed);
    for (size_t rank = 0; walk->unclaimed && rank < graph->objects.count; rank++)
        walk->unclaimed[rank / 64] |= (uint64_t)graph->objects.items[rank].is_defined << rank % 64;
    return walk->unclaimed != NULL;
}

/* False if the object was claimed before, or was never defined. */
static bool claim(struct walk *walk, uint32_t rank)
{
    uint64_t word = walk->unclaimed[rank / 64], bit = (uint64_t)1 << rank % 64;
    walk->unclaimed[rank / 64] = word & ~bit;
    return word & bit;
}

static bool find_label(struct walk *walk, const struct java_object *object, bool is_native,
                       uint32_t *label)
{
    uint32_t *cached = &walk->type_labels.items[object->type];
    bool is_plain = object->root_type == JAVA_NO_ROOT && !is_native;
    if (is_plain && *cached != 0) {
        *label = *cached - 1;
        return true;
    }
    const struct java_type *type = &walk->graph->types.items[object->type];
    uint32_t location =
        type->has_location ? id_map_get(&walk->graph->locations, type->location_id) : NO_INDEX;
    struct java_class_key key = {walk->graph->process, type->name,
                                 location == NO_INDEX ? EMPTY_STRING : location};
    if (!java_labels_find(walk->importer, key, object->root_type, is_native, label))
        return false;
    if (is_plain)
        *cached = *label + 1;
    return true;
}

/* Finds a node that stands for no class of the trace's. */
static bool find_marker(struct walk *walk, uint32_t parent, const char *text, uint32_t *node)
{
    struct java_class_key java_class = {.process = walk->graph->process};
    struct node_key key = {.parent = parent};
    return recorder_string(walk->importer->recorder, span_of_text(text), &java_class.name) &&
           java_labels_find(walk->importer, java_class, JAVA_NO_ROOT, false, &key.label) &&
           table_intern_index(&walk->nodes, &key, node, NULL);
}

static void count_in(struct walk *walk, uint32_t index, uint64_t size)
{
    struct node *node = table_at(&walk->nodes, index);
    node->count++;
    if (recorder_reserve(walk->importer->recorder, size))
        node->size_bytes += (int64_t)size;
    else
        walk->health->impossible_objects++;
}

static int root_precedence(uint32_t type)
{
    return type == JAVA_ROOT_STICKY_CLASS ? 3
           : type == JAVA_ROOT_JNI_GLOBAL ? 2
                                          : type == JAVA_ROOT_JNI_LOCAL;
}

static int compare_roots(const void *a, const void *b)
{
    const struct sorted_root *left = a, *right = b;
    size_t left_size = left->class_name.size, right_size = right->class_name.size;
    int order = memcmp(left->class_name.data, right->class_name.data,
                       left_size < right_size ? left_size : right_size);
    if (order != 0)
        return order;
    return left_size != right_size ? COMPARE(left_size, right_size)
                                   : COMPARE(left->rank, right->rank);
}

static bool start_at_roots(struct walk *walk)
{
    struct java_graph *graph = walk->graph;
    ARRAY(struct sorted_root) roots = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < graph->roots.count; i++) {
        struct java_root root = graph->roots.items[i];
        struct java_object *object = &graph->objects.items[root.id];
        bool is_new = claim(walk, (uint32_t)root.id);
        if (is_new || root_precedence(root.type) > root_precedence(object->root_type))
            object->root_type = (uint8_t)root.type;
        struct span name = string_pool_span(&walk->importer->recorder->strings,
                                            graph->types.items[object->type].name);
        ok = !is_new || array_append(&roots, (struct sorted_root){name, (uint32_t)root.id});
    }
    array_sort(&roots, compare_roots);
    for (size_t i = 0; ok && i < roots.count; i++)
        ok = array_append(&walk->level.ranks, roots.items[i].rank) &&
             array_append(&walk->level.keys, (struct node_key){.parent = NO_INDEX});
    free(roots.items);
    return ok;
}

static int compare_ranks(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

/* Queues the children that no earlier object has claimed, to go under the node `parent`. */
static bool claim_children(struct walk *walk, const struct java_object *object, uint32_t parent)
{
    struct java_graph *graph = walk->graph;
    struct level *next = &walk->next_level;
    if (!array_reserve(&next->ranks, object->reference_count) ||
        !array_reserve(&next->keys, object->reference_count))
        return false;
    size_t first = next->ranks.count, end = first;
    uint32_t weak = java_fields_weak_reference(graph, object);
    for (uint32_t position = 0; position < object->reference_count; position++) {
        uint32_t rank = graph->references.items[object->first_reference + position];
        if (rank == NO_INDEX || position == weak)
            continue;
        next->ranks.items[end] = rank;
        next->keys.items[end].parent = parent;
        end += claim(walk, rank);
    }
    next->ranks.count = next->keys.count = end;
    for (size_t i = first + 1; i < end; i++) {
        if (next->ranks.items[i - 1] > next->ranks.items[i]) {
            qsort(next->ranks.items + first, end - first, sizeof *next->ranks.items, compare_ranks);
            break;
        }
    }
    return true;
}

static bool visit(struct walk *walk, size_t at, uint32_t node, size_t depth)
{
    uint32_t rank = walk->level.ranks.items[at];
    const struct java_object *object = &walk->graph->objects.items[rank];
    count_in(walk, node,
             object->size ? object->size : walk->graph->types.items[object->type].object_size);

    const struct java_size *native = table_find(&walk->native_sizes, &rank);
    if (native && native->bytes > 0) {
        struct node_key key = {.parent = node};
        uint32_t native_node;
        if (!find_label(walk, object, true, &key.label) ||
            !table_intern_index(&walk->nodes, &key, &native_node, NULL))
            return false;
        count_in(walk, native_node, native->bytes);
    }

    /* A profile spells out each node's whole path, so its size is quadratic in the depth. */
    uint32_t parent = node;
    if (depth > MAX_JAVA_TREE_DEPTH) {
        parent = walk->level.keys.items[at].parent;
        walk->health->folded_objects++;
    } else if (depth == MAX_JAVA_TREE_DEPTH && object->reference_count > 0 &&
               !find_marker(walk, node, "[deeper objects, folded]", &parent)) {
        return false;
    }
    return claim_children(walk, object, parent);
}

/* Each step reads memory that the step before points to. Taking a few objects through one step
 * at a time lets their cache misses overlap. */
static bool visit_few(struct walk *walk, size_t first, size_t count, size_t depth)
{
    const struct java_graph *graph = walk->graph;
    const uint32_t *ranks = &walk->level.ranks.items[first];
    struct node_key *keys = &walk->level.keys.items[first];
    for (size_t i = 0; i < count; i++)
        __builtin_prefetch(&graph->objects.items[ranks[i]]);
    for (size_t i = 0; i < count; i++) {
        const struct java_object *object = &graph->objects.items[ranks[i]];
        if (graph->references.items)
            __builtin_prefetch(&graph->references.items[object->first_reference]);
        if (!find_label(walk, object, false, &keys[i].label))
            return false;
    }
    uint32_t nodes[FEW_OBJECTS];
    bool ok = table_intern_all(&walk->nodes, keys, count, nodes);
    for (size_t i = 0; ok && i < count; i++)
        ok = visit(walk, first + i, nodes[i], depth);
    return ok;
}

static bool walk_levels(struct walk *walk)
{
    for (size_t depth = 1; walk->level.ranks.count > 0; depth++) {
        size_t count = walk->level.ranks.count;
        for (size_t at = 0; at < count; at += FEW_OBJECTS) {
            if (!visit_few(walk, at, count - at < FEW_OBJECTS ? count - at : FEW_OBJECTS, depth))
                return false;
        }
        struct level done = walk->level;
        done.ranks.count = done.keys.count = 0;
        walk->level = walk->next_level;
        walk->next_level = done;
    }
    return true;
}

/* Perfetto's way of saying in the profile itself that the roots were lost. */
static bool mark_as_incomplete(struct walk *walk)
{
    uint32_t node;
    if (!find_marker(walk, NO_INDEX, "ERROR: INCOMPLETE GRAPH (try increasing buffer size)", &node))
        return false;
    count_in(walk, node, 1);
    return true;
}

static bool store_nodes(struct walk *walk)
{
    struct importer *importer = walk->importer;
    struct dump dump = {.changed = true, .stands_alone = true};
    for (size_t i = 0; i < walk->nodes.count; i++) {
        const struct node *node = table_at(&walk->nodes, i);
        struct java_node record = {node->key.parent, node->key.label, node->count,
                                   node->size_bytes};
        if (!recorder_java_node(importer->recorder, &record))
            return false;
    }
    struct heap_key heap = {walk->graph->process, T2P_KIND_JAVA_HEAP, EMPTY_STRING};
    return recorder_heap(importer->recorder, heap, &dump.heap) &&
           dumps_add(importer, &dump, (struct dump_origin){.timestamp = walk->graph->time});
}

bool java_tree_store(struct importer *importer, struct java_graph *graph)
{
    struct walk walk = {
        .importer = importer,
        .graph = graph,
        .health = &processes_at(importer, graph->process)->health,
        .native_sizes = TABLE_OF(struct java_size),
        .nodes = TABLE_OF(struct node),
    };
    bool ok = array_extend_to(&walk.type_labels, graph->types.count) && java_fields_locate(graph) &&
              java_fields_native_sizes(importer, graph, &walk.native_sizes) &&
              mark_defined_objects(&walk) && start_at_roots(&walk) && walk_levels(&walk) &&
              (graph->roots.count > 0 || !graph->has_gap || mark_as_incomplete(&walk)) &&
              store_nodes(&walk);
    table_free(&walk.native_sizes);
    table_free(&walk.nodes);
    free(walk.type_labels.items);
    free(walk.level.ranks.items);
    free(walk.level.keys.items);
    free(walk.next_level.ranks.items);
    free(walk.next_level.keys.items);
    free(walk.unclaimed);
    return ok;
}
