#include "profile/java_heap.h"

static const char *restored(const char *deobfuscated, const char *recorded)
{
    return deobfuscated[0] ? deobfuscated : recorded;
}

static void name_graph(struct java_heap *heap)
{
    const struct frame_table *names = &heap->trace->names;
    struct java_type *types = heap->graph.types.items;
    types[JAVA_MISSING_TYPE].name = types[JAVA_MISSING_TYPE].location = "";
    for (size_t i = JAVA_MISSING_TYPE + 1; i < heap->graph.types.count; i++) {
        const struct java_class *row = &names->classes.items[heap->rows.classes.items[i]].row;
        types[i].name = restored(row->deobfuscated_name, row->name);
        types[i].location = row->location;
    }
    for (size_t i = 0; i < heap->graph.fields.count; i++) {
        const struct named_field *field = &names->fields.items[heap->rows.fields.items[i]];
        heap->graph.fields.items[i] =
            (struct java_field){restored(field->original_owner, field->owner),
                                restored(field->original_name, field->name)};
    }
}

bool java_heap_load(struct java_heap *heap, const struct trace *trace, const struct dump *dump,
                    struct error *error)
{
    *heap = (struct java_heap){.trace = trace, .graph = JAVA_GRAPH_EMPTY};
    if (!java_graph_load(trace->store, dump->records, &heap->graph, &heap->rows, error))
        return false;
    if (heap->graph.types.count == 0)
        return fail(error, T2P_ERROR_NO_PROFILE, JAVA_NO_OBJECTS_MESSAGE);
    name_graph(heap);
    return true;
}

void java_heap_free(struct java_heap *heap)
{
    java_graph_free(&heap->graph);
    java_graph_rows_free(&heap->rows);
    java_dominators_free(&heap->dominators);
    java_paths_free(&heap->paths);
}

bool java_heap_find_dominators(struct java_heap *heap)
{
    if (heap->dominators.order || java_dominators_find(&heap->dominators, &heap->graph))
        return true;
    java_dominators_free(&heap->dominators);
    return false;
}

bool java_heap_find_paths(struct java_heap *heap)
{
    if (heap->paths.steps || java_paths_find(&heap->paths, &heap->graph))
        return true;
    java_paths_free(&heap->paths);
    return false;
}

bool profile_add_java_node(struct profile *profile, uint32_t first_node,
                           const struct java_node *node)
{
    struct stack_node frame = {node->parent == NO_INDEX ? NO_INDEX : first_node + node->parent,
                               profile->trace->first_java_location + node->label};
    struct sample sample = {
        .stack = (uint32_t)profile->nodes.count,
        .values = {[VALUE_LIVE_COUNT] = node->count, [VALUE_LIVE_BYTES] = node->size_bytes}};
    return array_append(&profile->nodes, frame) && array_append(&profile->samples, sample);
}

/* Both trees hold the same objects and have the same roots, and the dominator tree is no deeper.
 * So the trace already has every label that it needs. */
struct known_label {
    struct label_key {
        uint32_t java_class; /* NO_INDEX for JAVA_FOLDED_FRAME */
        uint32_t root_type;
        uint32_t is_native;
    } key;
    uint32_t label;
};

struct tree_in_profile {
    const struct java_heap *heap;
    struct table labels;
    struct profile *profile;
    uint32_t first_node;
    struct error *error;
};

static bool add_label(struct table *labels, struct label_key key, uint32_t label)
{
    struct known_label *known = table_intern(labels, &key, NULL);
    if (known)
        known->label = label;
    return known != NULL;
}

static bool index_labels(const struct trace *trace, struct table *labels)
{
    for (uint32_t i = 0; i < trace->java_labels.count; i++) {
        const struct java_label *row = &trace->java_labels.items[i];
        struct label_key key = {row->java_class, java_root_named(row->root_type), row->is_native};
        if (strcmp(trace->names.classes.items[row->java_class].row.name, JAVA_FOLDED_FRAME) == 0 &&
            !add_label(labels, (struct label_key){NO_INDEX, JAVA_NO_ROOT, false}, i))
            return false;
        if (!add_label(labels, key, i))
            return false;
    }
    return true;
}

static bool find_label(void *context, struct java_label_key wanted, uint32_t *label)
{
    struct tree_in_profile *tree = context;
    struct label_key key = {wanted.type == NO_INDEX ? NO_INDEX
                                                    : tree->heap->rows.classes.items[wanted.type],
                            wanted.root_type, wanted.is_native};
    const struct known_label *known = table_find(&tree->labels, &key);
    if (!known)
        return fail(tree->error, T2P_ERROR_BAD_INPUT,
                    "the database's Java objects do not match its java_labels; export it again");
    *label = known->label;
    return true;
}

static bool add_node(void *context, const struct java_node *node)
{
    struct tree_in_profile *tree = context;
    return profile_add_java_node(tree->profile, tree->first_node, node);
}

bool java_heap_add_dominator_tree(struct java_heap *heap, struct profile *profile,
                                  struct error *error)
{
    struct tree_in_profile context = {heap, TABLE_OF(struct known_label), profile,
                                      (uint32_t)profile->nodes.count, error};
    struct java_class_tree tree = {
        .find_label = find_label, .add_node = add_node, .context = &context};
    tree.bytes_left = INT64_MAX;
    for (size_t i = 0; i < profile->samples.count; i++)
        tree.bytes_left -= (uint64_t)profile->samples.items[i].values[VALUE_LIVE_BYTES];
    struct workers this_thread;
    workers_init(&this_thread, 1);
    bool ok = java_heap_find_dominators(heap) && index_labels(heap->trace, &context.labels) &&
              java_class_tree_make(&tree, &heap->graph, &heap->dominators, &this_thread, error);
    table_free(&context.labels);
    return ok;
}
