#include "import/perfetto/java_fields.h"

#include "import/perfetto/importer.h"

enum {
    KIND_NO_REFERENCES = 2,
    KIND_ARRAY = 4,
    KIND_WEAK_REFERENCE = 9,
    KIND_PHANTOM_REFERENCE = 11,
};

#define NO_POSITION UINT64_MAX

bool java_fields_add_name(struct java_graph *graph, uint64_t field_id, struct span name)
{
    static const char *const names[FIELD_OTHER] = {
        [FIELD_REFERENT] = "java.lang.ref.Reference.referent",
        [FIELD_CLEANER_NEXT] = "sun.misc.Cleaner.next",
        [FIELD_CLEANER_THUNK] = "sun.misc.Cleaner.thunk",
        [FIELD_THUNK_REGISTRY] = "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0",
    };
    /* The name may follow the field's type and a space. */
    const uint8_t *space = name.size > 0 ? memchr(name.data, ' ', name.size) : NULL;
    if (space)
        name = span_after(name, (size_t)(space + 1 - name.data));
    for (uint32_t known = 0; known < FIELD_OTHER; known++) {
        if (span_equals(name, span_of_text(names[known]))) {
            uint32_t field = id_map_number(&graph->field_numbers, field_id);
            return field != NO_INDEX && id_map_set(&graph->known_fields, field, known);
        }
    }
    return true;
}

/* An object's references are those of its type, then those of the superclass, and so on. */
static void locate_in_type(const struct java_graph *graph, struct java_type *type)
{
    const struct java_type *superclass = &graph->types.items[type->superclass];
    bool inherits = type->has_superclass && superclass->positions_state == POSITIONS_KNOWN;
    for (size_t known = 0; known < FIELD_OTHER; known++) {
        bool has_field = inherits && superclass->positions[known] != NO_POSITION;
        type->positions[known] =
            has_field ? type->field_count + superclass->positions[known] : NO_POSITION;
    }
    for (uint32_t position = type->field_count; position-- > 0;) {
        uint32_t known = id_map_get(&graph->known_fields,
                                    graph->type_fields.items[type->first_field + position]);
        if (known != NO_INDEX)
            type->positions[known] = position;
    }
    type->positions_state = POSITIONS_KNOWN;
}

bool java_fields_locate(struct java_graph *graph)
{
    /* Each type is climbed through once, so a cycle of superclasses just ends the chain. */
    index_array chain = {0};
    bool ok = array_reserve(&chain, graph->types.count);
    for (uint32_t start = 0; ok && start < graph->types.count; start++) {
        for (uint32_t at = start; graph->types.items[at].positions_state == POSITIONS_UNKNOWN;) {
            struct java_type *type = &graph->types.items[at];
            type->positions_state = POSITIONS_PENDING;
            chain.items[chain.count++] = at;
            if (type->has_superclass)
                at = type->superclass;
        }
        while (chain.count > 0)
            locate_in_type(graph, &graph->types.items[chain.items[--chain.count]]);
    }
    free(chain.items);
    return ok;
}

static uint32_t find_position(const struct java_graph *graph, const struct java_object *object,
                              enum java_field wanted)
{
    if (object->reference_count == 0)
        return NO_INDEX;
    const uint32_t *fields = &graph->reference_fields.items[object->first_reference];
    if (fields[0] == FIELD_FROM_TYPE) {
        const struct java_type *type = &graph->types.items[object->type];
        uint64_t position = type->positions[wanted];
        bool has_fields = type->kind < KIND_NO_REFERENCES || type->kind > KIND_ARRAY;
        return has_fields && position < object->reference_count &&
                       fields[position] == FIELD_FROM_TYPE
                   ? (uint32_t)position
                   : NO_INDEX;
    }
    for (uint32_t position = 0; position < object->reference_count; position++) {
        if (id_map_get(&graph->known_fields, fields[position]) == wanted)
            return position;
    }
    return NO_INDEX;
}

uint32_t java_fields_weak_reference(const struct java_graph *graph,
                                    const struct java_object *object)
{
    uint64_t kind = graph->types.items[object->type].kind;
    bool is_weak = kind >= KIND_WEAK_REFERENCE && kind <= KIND_PHANTOM_REFERENCE;
    return is_weak ? find_position(graph, object, FIELD_REFERENT) : NO_INDEX;
}

/* The rank of the object that a field refers to. NO_INDEX goes in and comes out as null. */
static uint32_t follow(const struct java_graph *graph, uint32_t rank, enum java_field field)
{
    if (rank == NO_INDEX)
        return NO_INDEX;
    const struct java_object *object = &graph->objects.items[rank];
    uint32_t position = find_position(graph, object, field);
    return position == NO_INDEX ? NO_INDEX
                                : graph->references.items[object->first_reference + position];
}

bool java_fields_native_sizes(const struct importer *importer, const struct java_graph *graph,
                              struct table *sizes)
{
    if (graph->registry_sizes.count == 0)
        return true;
    uint32_t cleaner_name =
        string_pool_find(&importer->recorder->strings, span_of_text("sun.misc.Cleaner"));
    for (uint32_t rank = 0; rank < graph->objects.count; rank++) {
        const struct java_object *object = &graph->objects.items[rank];
        /* A cleaner that has run is linked to itself. */
        if (!object->is_defined || graph->types.items[object->type].name != cleaner_name ||
            follow(graph, rank, FIELD_CLEANER_NEXT) == rank)
            continue;
        uint32_t registry =
            follow(graph, follow(graph, rank, FIELD_CLEANER_THUNK), FIELD_THUNK_REGISTRY);
        const struct java_size *registered = table_find(&graph->registry_sizes, &registry);
        uint32_t owner = follow(graph, rank, FIELD_REFERENT);
        if (!registered || owner == NO_INDEX)
            continue;
        struct java_size *size = table_intern(sizes, &owner, NULL);
        if (!size)
            return false;
        /* Bit 0 says whether the memory came from malloc. */
        size->bytes = saturating_sum(size->bytes, registered->bytes & ~UINT64_C(1));
    }
    return true;
}
