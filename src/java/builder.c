#include "java/builder.h"

#include <inttypes.h>

#include "base/text.h"
#include "java/class_loaders.h"
#include "java/linking.h"

bool java_builder_init(struct java_builder *builder, struct workers *workers, struct error *error)
{
    *builder = (struct java_builder){.graph = JAVA_GRAPH_EMPTY, .workers = workers, .error = error};
    return java_builder_add_type(builder, &(uint32_t){JAVA_MISSING_TYPE});
}

static void batch_free(struct java_batch *batch)
{
    free(batch->objects.items);
    free(batch->ids.items);
    *batch = (struct java_batch){0};
}

static void free_all_but_the_graph(struct java_builder *builder)
{
    background_free(&builder->numberer);
    batch_free(&builder->batch);
    batch_free(&builder->numbered_batch);
    object_numbers_free(&builder->numbers);
    free(builder->facts.items);
    memset(&builder->facts, 0, sizeof builder->facts);
}

void java_builder_free(struct java_builder *builder)
{
    free_all_but_the_graph(builder);
    java_graph_free(&builder->graph);
}

const char *java_builder_text(struct java_builder *builder, struct span bytes)
{
    return text_copy(&builder->graph.text, bytes);
}

bool java_builder_add_type(struct java_builder *builder, uint32_t *type)
{
    *type = (uint32_t)builder->graph.types.count;
    return array_append(&builder->graph.types,
                        (struct java_type){.name = "", .location = "", .superclass = NO_INDEX});
}

bool java_builder_add_field(struct java_builder *builder, uint32_t *field)
{
    *field = (uint32_t)builder->graph.fields.count;
    return array_append(&builder->graph.fields, (struct java_field){"", ""});
}

bool java_builder_name_field(struct java_builder *builder, uint32_t field, struct span owner,
                             struct span name)
{
    size_t start = name.size;
    while (start > 0 && name.data[start - 1] != '.')
        start--;
    if (start > 0) {
        owner = (struct span){name.data, start - 1};
        name = span_after(name, start);
    }
    struct java_field named = {java_builder_text(builder, owner), java_builder_text(builder, name)};
    if (!named.owner || !named.name)
        return false;
    builder->graph.fields.items[field] = named;
    return true;
}

bool java_builder_add_fact(struct java_builder *builder, enum java_fact_kind kind, uint64_t id,
                           uint64_t value)
{
    return array_append(&builder->facts, (struct java_fact){id, value, kind});
}

/* The numbers go straight among the references. An object's own number then makes way for its
 * field list. */
static bool number_batch(void *context, struct error *error)
{
    enum {
        AHEAD = 12
    };
    struct java_builder *builder = context;
    struct java_graph *graph = &builder->graph;
    struct java_batch *batch = &builder->numbered_batch;
    size_t first = graph->references.count, count = batch->objects.count;
    if (count == 0)
        return true;
    if (batch->ids.count > JAVA_MAX_REFERENCES - first)
        return fail(error, T2P_ERROR_LIMIT,
                    "a Java heap has more than the limit of %" PRIu32 " objects and references",
                    JAVA_MAX_REFERENCES);
    if (!array_reserve(&graph->references, batch->ids.count) ||
        !object_numbers_add_all(&builder->numbers, batch->ids.items, batch->ids.count,
                                graph->references.items + first))
        return false;
    if (builder->numbers.count > JAVA_MAX_OBJECTS)
        return fail(error, T2P_ERROR_LIMIT,
                    "a Java heap has more than the limit of %" PRIu32 " objects", JAVA_MAX_OBJECTS);
    if (!array_extend_to(&graph->objects, builder->numbers.count))
        return false;

    const struct java_new_object *added = batch->objects.items;
    struct java_object *objects = graph->objects.items;
    uint32_t *references = graph->references.items, at = (uint32_t)first, ahead = at;
    for (size_t i = 0; i < count + AHEAD; i++) {
        if (i < count) {
            __builtin_prefetch(&objects[references[ahead]], 1);
            ahead += 1 + added[i].reference_count;
        }
        if (i >= AHEAD) {
            struct java_new_object object = added[i - AHEAD];
            objects[references[at]] =
                (struct java_object){object.type, object.size, at + 1, object.reference_count};
            references[at] = object.field_list;
            at += 1 + object.reference_count;
        }
    }
    graph->references.count = at;
    batch->objects.count = batch->ids.count = 0;
    return true;
}

/* Waits for the numberer, and gives it the batch that was read meanwhile. */
static bool swap_batches(struct java_builder *builder)
{
    if (!background_wait(&builder->numberer, builder->error))
        return false;
    struct java_batch emptied = builder->numbered_batch;
    builder->numbered_batch = builder->batch;
    builder->batch = emptied;
    return true;
}

bool java_builder_flush(struct java_builder *builder)
{
    if (!swap_batches(builder))
        return false;
    background_start(&builder->numberer, builder->workers, number_batch, builder);
    return true;
}

static int root_precedence(uint64_t type)
{
    return type == JAVA_ROOT_STICKY_CLASS ? 3
           : type == JAVA_ROOT_JNI_GLOBAL ? 2
                                          : type == JAVA_ROOT_JNI_LOCAL;
}

/* `roots` numbers the objects as graph.roots does. */
static bool add_root(struct java_graph *graph, struct table *roots, uint32_t object, uint64_t type)
{
    uint32_t place;
    bool is_new;
    if (!table_intern_index(roots, &object, &place, &is_new))
        return false;
    if (is_new)
        return array_append(&graph->roots, (struct java_root){object, (uint32_t)type});
    if (root_precedence(type) > root_precedence(graph->roots.items[place].type))
        graph->roots.items[place].type = (uint32_t)type;
    return true;
}

static bool apply_facts(struct java_builder *builder, struct table *roots,
                        struct java_origin *origins, bool are_late)
{
    struct java_graph *graph = &builder->graph;
    bool ok = true;
    for (size_t i = 0; ok && i < builder->facts.count; i++) {
        struct java_fact fact = builder->facts.items[i];
        if ((fact.kind == JAVA_FACT_LATE_ROOT) != are_late)
            continue;
        uint32_t object = object_numbers_find(&builder->numbers, fact.id);
        if (object == NO_INDEX || graph->objects.items[object].type == JAVA_MISSING_TYPE)
            continue;
        if (fact.kind == JAVA_FACT_SHALLOW_SIZE)
            ok = java_set_shallow_size(graph, object, fact.value);
        else if (fact.kind == JAVA_FACT_REGISTRY_SIZE)
            ok = java_set_size_in(&graph->registry_sizes, object, fact.value);
        else if (fact.kind == JAVA_FACT_NATIVE_SIZE)
            ok = java_set_size_in(&graph->native_sizes, object, fact.value);
        else if (fact.kind == JAVA_FACT_CLASS_OF)
            origins[fact.value].class_object = object;
        else if (fact.kind == JAVA_FACT_LOADER_OF)
            origins[fact.value].loader = object;
        else
            ok = add_root(graph, roots, object, fact.value);
    }
    return ok;
}

bool java_builder_finish(struct java_builder *builder, bool keeps_ids)
{
    struct java_graph *graph = &builder->graph;
    struct table roots = TABLE_OF_KEYS(uint32_t);
    struct java_origin *origins = allocate_zeroed(graph->types.count, sizeof *origins);
    for (size_t i = 0; origins && i < graph->types.count; i++)
        origins[i] = (struct java_origin){NO_INDEX, NO_INDEX};
    bool ok = origins && swap_batches(builder) && number_batch(builder, builder->error) &&
              apply_facts(builder, &roots, origins, false) &&
              apply_facts(builder, &roots, origins, true) &&
              (!keeps_ids || array_extend_to(&graph->ids, graph->objects.count));
    if (ok && keeps_ids)
        object_numbers_list(&builder->numbers, graph->ids.items);
    table_free(&roots);
    free_all_but_the_graph(builder);
    ok = ok && java_link(graph) && java_link_lost_loaders(graph, origins);
    free(origins);
    return ok;
}
