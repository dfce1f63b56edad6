/* One thread walks the graph while another counts what it met in the nodes. A level's nodes are
 * complete when the level ends, so only they are in the table, and it mostly stays in the cache. */
#include "java/class_tree.h"

#include "java/level_walk.h"

enum {
    BATCH_VISITS = 32 * 1024,
    FEW_VISITS = 256,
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

struct walker {
    struct background_thread thread;
    struct java_level_walk walk;
    java_visit_array visits;
    char gap[64]; /* keeps what the two threads write out of one cache line */
};

struct counter {
    struct java_class_tree *tree;
    const struct java_graph *graph;
    uint32_t *type_labels; /* plus 1, or 0 until it is first needed */
    size_t depth;
    struct table nodes;
    uint32_t earlier_nodes;
    /* For each object that has children, the node that they go under. */
    index_array parent_nodes; /* of the level before */
    index_array level_nodes;
    size_t parents_met;
};

static bool label_of(struct counter *counter, const struct java_visit *visit, bool is_native,
                     uint32_t *label)
{
    struct java_label_key key = {visit->type, visit->root_type, is_native};
    if (!counter->tree->find_label(counter->tree->context, key, label))
        return false;
    if (key.root_type == JAVA_NO_ROOT && !is_native)
        counter->type_labels[visit->type] = *label + 1;
    return true;
}

static bool key_of(struct counter *counter, const struct java_visit *visit, struct node_key *key)
{
    if (counter->depth == 1) {
        key->parent = NO_INDEX;
        return label_of(counter, visit, false, &key->label);
    }
    counter->parents_met += visit->is_first_child;
    *key = (struct node_key){counter->parent_nodes.items[counter->parents_met - 1],
                             counter->type_labels[visit->type] - 1};
    if (counter->depth == MAX_JAVA_TREE_DEPTH + 1) {
        struct node_key fold = {.parent = key->parent};
        struct java_label_key marker = {NO_INDEX, JAVA_NO_ROOT, false};
        if (!counter->tree->find_label(counter->tree->context, marker, &fold.label) ||
            !table_intern_index(&counter->nodes, &fold, &key->parent, NULL))
            return false;
        key->parent += counter->earlier_nodes;
    }
    return key->label != NO_INDEX || label_of(counter, visit, false, &key->label);
}

static void count_in(struct counter *counter, uint32_t index, uint64_t size)
{
    struct node *node = table_at(&counter->nodes, index);
    node->count++;
    if (size > counter->tree->bytes_left) {
        counter->tree->impossible_sizes++;
        return;
    }
    counter->tree->bytes_left -= size;
    node->size_bytes += (int64_t)size;
}

static bool count_native(struct counter *counter, const struct java_visit *visit, uint32_t node)
{
    uint64_t bytes = java_size_in(&counter->graph->native_sizes, visit->object);
    if (bytes == 0)
        return true;
    struct node_key key = {.parent = counter->earlier_nodes + node};
    if (!label_of(counter, visit, true, &key.label) ||
        !table_intern_index(&counter->nodes, &key, &node, NULL))
        return false;
    count_in(counter, node, bytes);
    return true;
}

/* The visits are of one level. */
static bool count_few(struct counter *counter, const struct java_visit *visits, size_t count)
{
    struct node_key keys[FEW_VISITS];
    uint32_t nodes[FEW_VISITS];
    for (size_t i = 0; i < count; i++) {
        if (!key_of(counter, &visits[i], &keys[i]))
            return false;
    }
    index_array *level = &counter->level_nodes;
    if (!table_intern_all(&counter->nodes, keys, count, nodes) || !array_reserve(level, count))
        return false;
    bool is_folded = counter->depth > MAX_JAVA_TREE_DEPTH;
    counter->tree->folded_objects += is_folded ? count : 0;
    for (size_t i = 0; i < count; i++) {
        count_in(counter, nodes[i],
                 visits[i].size == JAVA_LARGE_SIZE
                     ? java_shallow_size(counter->graph, visits[i].object)
                     : visits[i].size);
        if (!count_native(counter, &visits[i], nodes[i]))
            return false;
        level->items[level->count] = is_folded ? keys[i].parent : counter->earlier_nodes + nodes[i];
        level->count += visits[i].has_children;
    }
    return true;
}

static bool hand_over_nodes(struct counter *counter)
{
    for (size_t i = 0; i < counter->nodes.count; i++) {
        const struct node *node = table_at(&counter->nodes, i);
        struct java_node done = {node->key.parent, node->key.label, node->count, node->size_bytes};
        if (!counter->tree->add_node(counter->tree->context, &done))
            return false;
    }
    counter->earlier_nodes += (uint32_t)counter->nodes.count;
    table_free(&counter->nodes);
    return true;
}

static bool end_level(struct counter *counter)
{
    index_array done = counter->parent_nodes;
    counter->parent_nodes = counter->level_nodes;
    counter->level_nodes = done;
    counter->level_nodes.count = counter->parents_met = 0;
    /* The folded levels share their nodes. */
    return counter->depth++ > MAX_JAVA_TREE_DEPTH || hand_over_nodes(counter);
}

static bool count_batch(struct counter *counter, const java_visit_array *batch)
{
    const struct java_visit *at = batch->items, *end = at + batch->count;
    while (at < end) {
        size_t count = 0;
        while (count < FEW_VISITS && at + count < end && at[count].object != NO_INDEX)
            count++;
        if (count == 0 ? !end_level(counter) : !count_few(counter, at, count))
            return false;
        at += count == 0 ? 1 : count;
    }
    return true;
}

static bool walk_batch(void *context, struct error *error)
{
    (void)error;
    struct walker *walker = context;
    return java_level_walk_next(&walker->walk, BATCH_VISITS, &walker->visits);
}

bool java_class_tree_make(struct java_class_tree *tree, const struct java_graph *graph,
                          const struct java_dominators *dominators, struct workers *workers,
                          struct error *error)
{
    struct counter counter = {
        .tree = tree,
        .graph = graph,
        .type_labels = allocate_zeroed(graph->types.count, sizeof *counter.type_labels),
        .depth = 1,
        .nodes = TABLE_OF(struct node),
    };
    struct walker walker = {0};
    java_visit_array batch = {0};
    bool ok = counter.type_labels && java_level_walk_start(&walker.walk, graph, dominators) &&
              walk_batch(&walker, error);
    while (ok && walker.visits.count > 0) {
        java_visit_array counted = batch;
        batch = walker.visits;
        walker.visits = counted;
        background_start(&walker.thread, workers, walk_batch, &walker);
        ok = count_batch(&counter, &batch);
        ok = background_wait(&walker.thread, ok ? error : NULL) && ok;
    }
    background_free(&walker.thread);
    ok = ok && hand_over_nodes(&counter);
    java_level_walk_free(&walker.walk);
    free(walker.visits.items);
    free(batch.items);
    free(counter.type_labels);
    table_free(&counter.nodes);
    free(counter.parent_nodes.items);
    free(counter.level_nodes.items);
    return ok;
}
