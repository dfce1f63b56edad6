#include "java/linking.h"

/* The fields whose names matter. */
enum field_role {
    ROLE_NONE,
    ROLE_REFERENT,
    ROLE_CLEANER_NEXT,
    ROLE_CLEANER_THUNK,
    ROLE_THUNK_REGISTRY,
    ROLE_COUNT,
};

#define CLEANER_CLASS "sun.misc.Cleaner"

static uint8_t *find_roles(const struct java_graph *graph)
{
    static const struct java_field known[ROLE_COUNT] = {
        [ROLE_REFERENT] = {"java.lang.ref.Reference", "referent"},
        [ROLE_CLEANER_NEXT] = {CLEANER_CLASS, "next"},
        [ROLE_CLEANER_THUNK] = {CLEANER_CLASS, "thunk"},
        [ROLE_THUNK_REGISTRY] = {"libcore.util.NativeAllocationRegistry$CleanerThunk", "this$0"},
    };
    uint8_t *roles = allocate_zeroed(graph->fields.count, 1);
    for (size_t i = 0; roles && i < graph->fields.count; i++) {
        for (unsigned role = ROLE_NONE + 1; role < ROLE_COUNT; role++) {
            if (strcmp(graph->fields.items[i].name, known[role].name) == 0 &&
                strcmp(graph->fields.items[i].owner, known[role].owner) == 0)
                roles[i] = (uint8_t)role;
        }
    }
    return roles;
}

/* Each type is climbed through once. A cycle of superclasses is cut where it closes. */
static bool link_superclasses(struct java_graph *graph)
{
    enum {
        UNSEEN,
        ON_CHAIN,
        LINKED
    };
    struct java_type *types = graph->types.items;
    uint8_t *states = allocate_zeroed(graph->types.count, 1);
    index_array chain = {0};
    bool ok = states && array_reserve(&chain, graph->types.count);
    for (uint32_t start = 0; ok && start < graph->types.count; start++) {
        for (uint32_t at = start; at != NO_INDEX && states[at] == UNSEEN;) {
            states[at] = ON_CHAIN;
            chain.items[chain.count++] = at;
            if (types[at].superclass != NO_INDEX && states[types[at].superclass] == ON_CHAIN)
                types[at].superclass = NO_INDEX;
            at = types[at].superclass;
        }
        while (chain.count > 0) {
            uint32_t at = chain.items[--chain.count], above = types[at].superclass;
            bool is_bare = above != NO_INDEX && types[above].field_count == 0;
            types[at].inherits_from = is_bare ? types[above].inherits_from : above;
            states[at] = LINKED;
        }
    }
    free(states);
    free(chain.items);
    return ok;
}

/* NULL if the object has no such field. */
static uint32_t *find_reference(struct java_graph *graph, const uint8_t *roles, uint32_t object,
                                enum field_role role)
{
    const struct java_object *row = &graph->objects.items[object];
    struct java_field_cursor fields = java_fields_of(graph, object);
    for (uint32_t i = 0; i < row->reference_count; i++) {
        uint32_t field = java_next_field(graph, &fields);
        if (field != NO_INDEX && roles[field] == role)
            return &graph->references.items[row->first_reference + i];
    }
    return NULL;
}

static void clear_missing_targets(struct java_graph *graph)
{
    const struct java_object *objects = graph->objects.items;
    for (size_t object = 0; object < graph->objects.count; object++) {
        uint32_t *references = &graph->references.items[objects[object].first_reference];
        for (uint32_t i = 0; i < objects[object].reference_count; i++) {
            if (references[i] != NO_INDEX &&
                objects[java_target(references[i])].type == JAVA_MISSING_TYPE)
                references[i] = NO_INDEX;
        }
    }
}

static bool complete_objects(struct java_graph *graph, const uint8_t *roles)
{
    bool has_missing = false;
    for (uint32_t object = 0; object < graph->objects.count; object++) {
        const struct java_object *row = &graph->objects.items[object];
        const struct java_type *type = &graph->types.items[row->type];
        has_missing |= row->type == JAVA_MISSING_TYPE;
        if (row->size == 0 && !java_set_shallow_size(graph, object, type->object_size))
            return false;
        if (type->kind != JAVA_KIND_SOFT_REFERENCE && type->kind != JAVA_KIND_WEAK_REFERENCE)
            continue;
        uint32_t *referent = find_reference(graph, roles, object, ROLE_REFERENT);
        if (referent)
            *referent |= type->kind == JAVA_KIND_SOFT_REFERENCE ? JAVA_SOFT : JAVA_WEAK;
    }
    if (has_missing)
        clear_missing_targets(graph);
    return true;
}

/* The object that a field refers to. NO_INDEX goes in and comes out as null. */
static uint32_t follow(struct java_graph *graph, const uint8_t *roles, uint32_t object,
                       enum field_role role)
{
    const uint32_t *reference =
        object == NO_INDEX ? NULL : find_reference(graph, roles, object, role);
    return reference && *reference != NO_INDEX ? java_target(*reference) : NO_INDEX;
}

static bool find_native_sizes(struct java_graph *graph, const uint8_t *roles)
{
    if (graph->registry_sizes.count == 0 || graph->native_sizes.count > 0)
        return true;
    for (uint32_t object = 0; object < graph->objects.count; object++) {
        /* A cleaner that has run is linked to itself. */
        if (strcmp(java_type_of(graph, object)->name, CLEANER_CLASS) != 0 ||
            follow(graph, roles, object, ROLE_CLEANER_NEXT) == object)
            continue;
        uint32_t thunk = follow(graph, roles, object, ROLE_CLEANER_THUNK);
        uint32_t registry = follow(graph, roles, thunk, ROLE_THUNK_REGISTRY);
        uint32_t owner = follow(graph, roles, object, ROLE_REFERENT);
        /* Bit 0 says whether the memory came from malloc. */
        uint64_t bytes = java_size_in(&graph->registry_sizes, registry) & ~UINT64_C(1);
        if (bytes > 0 && owner != NO_INDEX &&
            !java_set_size_in(&graph->native_sizes, owner,
                              java_add_sizes(java_size_in(&graph->native_sizes, owner), bytes)))
            return false;
    }
    return true;
}

bool java_link(struct java_graph *graph)
{
    uint8_t *roles = find_roles(graph);
    bool ok = roles && link_superclasses(graph) && complete_objects(graph, roles) &&
              find_native_sizes(graph, roles);
    free(roles);
    return ok;
}

enum orphan_state {
    UNHELD,
    HELD,
    REACHED
};

static bool reach_from(const struct java_graph *graph, uint32_t root, uint8_t *states,
                       index_array *stack)
{
    states[root] = REACHED;
    bool ok = array_append(stack, root);
    while (ok && stack->count > 0) {
        uint32_t object = stack->items[--stack->count];
        const uint32_t *references = java_references(graph, object);
        for (uint32_t i = 0; ok && i < graph->objects.items[object].reference_count; i++) {
            uint32_t target = java_target(references[i]);
            if (java_keeps_alive(references[i]) && states[target] != REACHED) {
                states[target] = REACHED;
                ok = array_append(stack, target);
            }
        }
    }
    return ok;
}

bool java_root_orphans(struct java_graph *graph)
{
    uint8_t *states = allocate_zeroed(graph->objects.count, 1);
    index_array stack = {0};
    bool ok = states != NULL;
    for (uint32_t object = 0; ok && object < graph->objects.count; object++) {
        const uint32_t *references = java_references(graph, object);
        for (uint32_t i = 0; i < graph->objects.items[object].reference_count; i++) {
            if (java_keeps_alive(references[i]))
                states[java_target(references[i])] = HELD;
        }
    }
    for (size_t i = 0; ok && i < graph->roots.count; i++)
        ok = reach_from(graph, graph->roots.items[i].object, states, &stack);
    /* What is held but still not reached after the first round is part of a cycle, or under one. */
    for (unsigned wanted = UNHELD; wanted <= HELD; wanted++) {
        for (uint32_t object = 0; ok && object < graph->objects.count; object++) {
            if (states[object] == wanted && graph->objects.items[object].type != JAVA_MISSING_TYPE)
                ok = array_append(&graph->roots, (struct java_root){object, JAVA_ROOT_UNKNOWN}) &&
                     reach_from(graph, object, states, &stack);
        }
    }
    free(states);
    free(stack.items);
    return ok;
}
