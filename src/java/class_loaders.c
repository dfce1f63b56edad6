#include "java/class_loaders.h"

enum object_state {
    UNREACHED,
    UNREACHED_LOADER,
    REACHED
};

struct search {
    uint8_t *states;
    index_array queue;
    size_t loaders_left;
};

/* Reflection makes a loader for each accessor. They hold nothing, and are in most dumps, whose
 * totals would then differ from Perfetto's. */
static bool has_own_loader(const struct java_graph *graph, struct java_origin origin)
{
    return origin.class_object != NO_INDEX && origin.loader != NO_INDEX &&
           !strstr(java_type_of(graph, origin.loader)->name, ".reflect.DelegatingClassLoader");
}

static bool reach(struct search *search, uint32_t object)
{
    if (search->states[object] == REACHED)
        return true;
    search->loaders_left -= search->states[object] == UNREACHED_LOADER;
    search->states[object] = REACHED;
    return array_append(&search->queue, object);
}

/* Loaders are near the roots, so this mostly ends after a few levels. */
static bool find_loaders(struct search *search, const struct java_graph *graph)
{
    bool ok = true;
    for (size_t i = 0; ok && i < graph->roots.count; i++)
        ok = reach(search, graph->roots.items[i].object);
    for (size_t next = 0; ok && search->loaders_left > 0 && next < search->queue.count; next++) {
        uint32_t object = search->queue.items[next];
        const uint32_t *references = java_references(graph, object);
        for (uint32_t i = 0; ok && i < graph->objects.items[object].reference_count; i++)
            ok = !java_keeps_alive(references[i]) || reach(search, java_target(references[i]));
    }
    return ok;
}

/* Moves the object's references to the end of all, where there is room for one more. */
static bool add_reference(struct java_graph *graph, uint32_t object, uint32_t field,
                          uint32_t target)
{
    struct java_object *row = &graph->objects.items[object];
    size_t count = row->reference_count;
    if (graph->references.count + count + 2 > JAVA_MAX_REFERENCES ||
        graph->field_lists.count + count + 1 > JAVA_MAX_REFERENCES ||
        !array_reserve(&graph->references, count + 2) ||
        !array_reserve(&graph->field_lists, count + 1))
        return false;
    uint32_t *references = &graph->references.items[graph->references.count + 1];
    uint32_t *fields = &graph->field_lists.items[graph->field_lists.count];
    struct java_field_cursor cursor = java_fields_of(graph, object);
    for (size_t i = 0; i < count; i++) {
        references[i] = java_references(graph, object)[i];
        fields[i] = java_next_field(graph, &cursor);
    }
    references[-1] = (uint32_t)graph->field_lists.count;
    references[count] = target;
    fields[count] = field;
    row->first_reference = (uint32_t)graph->references.count + 1;
    row->reference_count++;
    graph->references.count += count + 2;
    graph->field_lists.count += count + 1;
    return true;
}

static bool is_lost(const struct search *search, struct java_origin origin)
{
    return origin.class_object != NO_INDEX && origin.loader != NO_INDEX &&
           search->states[origin.loader] == UNREACHED_LOADER;
}

static bool link_lost(struct java_graph *graph, const struct java_origin *origins,
                      const struct search *search)
{
    uint32_t class_field = (uint32_t)graph->fields.count, loader_field = class_field + 1;
    bool ok = array_append(&graph->fields, (struct java_field){"", JAVA_CLASS_FIELD}) &&
              array_append(&graph->fields, (struct java_field){"", JAVA_LOADER_FIELD});
    for (size_t type = 0; ok && type < graph->types.count; type++) {
        if (is_lost(search, origins[type]))
            ok = add_reference(graph, origins[type].class_object, loader_field,
                               origins[type].loader);
    }
    for (uint32_t object = 0; ok && object < graph->objects.count; object++) {
        struct java_origin origin = origins[graph->objects.items[object].type];
        if (is_lost(search, origin) &&
            java_type_of(graph, object)->kind != JAVA_KIND_UNNAMED_REFERENCES)
            ok = add_reference(graph, object, class_field, origin.class_object);
    }
    return ok;
}

bool java_link_lost_loaders(struct java_graph *graph, const struct java_origin *origins)
{
    struct search search = {.states = allocate_zeroed(graph->objects.count, 1)};
    if (!search.states)
        return false;
    for (size_t type = 0; type < graph->types.count; type++) {
        if (has_own_loader(graph, origins[type]) &&
            search.states[origins[type].loader] == UNREACHED) {
            search.states[origins[type].loader] = UNREACHED_LOADER;
            search.loaders_left++;
        }
    }
    bool ok = (search.loaders_left == 0 || find_loaders(&search, graph)) &&
              (search.loaders_left == 0 || link_lost(graph, origins, &search));
    free(search.states);
    free(search.queue.items);
    return ok;
}
