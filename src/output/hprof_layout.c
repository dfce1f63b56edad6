#include "output/hprof_layout.h"

#include "java/hprof_format.h"

enum {
    OBJECT_HEADER_BYTES = 8,
    MOST_PADDING_BYTES = 4096,
    MOST_FIELDS = 60000, /* HPROF counts them in 16 bits, and the padding takes some */
    MOST_SUPERCLASSES = 1000,
};

/* Where the instances of a type keep a field. An object can use a field more than once. */
struct slot {
    struct slot_key {
        uint32_t type;
        uint32_t field;
        uint32_t use;
    } key;
    uint32_t owner; /* the class among whose own fields it is */
    uint32_t place; /* among those; later, the offset among all the values */
};

struct field_use {
    uint32_t round;
    uint32_t count;
};

void hprof_layout_free(struct hprof_layout *layout)
{
    free(layout->classes.items);
    free(layout->fields.items);
    table_free(&layout->slots);
    free(layout->uses);
}

static struct slot_key next_key(struct hprof_layout *layout, uint32_t type, uint32_t field)
{
    struct field_use *use = &layout->uses[field == NO_INDEX ? layout->graph->fields.count : field];
    if (use->round != layout->round)
        *use = (struct field_use){layout->round, 0};
    return (struct slot_key){type, field, use->count++};
}

struct slot_cursor hprof_layout_slots(struct hprof_layout *layout, uint32_t object)
{
    layout->round++;
    return (struct slot_cursor){layout->graph->objects.items[object].type,
                                java_fields_of(layout->graph, object)};
}

static struct slot_key next_slot(struct hprof_layout *layout, struct slot_cursor *cursor)
{
    return next_key(layout, cursor->type, java_next_field(layout->graph, &cursor->fields));
}

uint32_t hprof_layout_next_offset(struct hprof_layout *layout, struct slot_cursor *cursor)
{
    struct slot_key key = next_slot(layout, cursor);
    return ((const struct slot *)table_find(&layout->slots, &key))->place;
}

static struct written_class class_named(struct span name)
{
    return (struct written_class){.name = name, .object = NO_INDEX, .superclass = NO_INDEX};
}

static struct written_class class_of_type(const struct java_type *type)
{
    struct written_class class = class_named(span_of_text(type->name));
    class.element_type = hprof_element_type(type->name);
    class.shape = java_described_class(type->name).data ? SHAPE_CLASS_OBJECT
                  : class.element_type != 0             ? SHAPE_PRIMITIVE_ARRAY
                  : java_is_array(type->name)           ? SHAPE_OBJECT_ARRAY
                                                        : SHAPE_INSTANCE;
    class.least_size = class.most_size = type->object_size;
    class.field_count = class.shape == SHAPE_INSTANCE ? type->field_count : 0;
    return class;
}

/* Adds a class that every reader expects, unless the graph has it. */
static bool require_class(struct hprof_layout *layout, const char *name, uint32_t *index)
{
    for (*index = 1; *index < layout->classes.count; ++*index) {
        if (span_equals(layout->classes.items[*index].name, span_of_text(name)))
            return true;
    }
    return array_append(&layout->classes, class_of_type(&(struct java_type){.name = name}));
}

static bool add_classes(struct hprof_layout *layout)
{
    const struct java_graph *graph = layout->graph;
    for (size_t i = 0; i < graph->types.count; i++) {
        if (!array_append(&layout->classes, class_of_type(&graph->types.items[i])))
            return false;
    }
    uint32_t top, other;
    if (!require_class(layout, "java.lang.Object", &top) ||
        !require_class(layout, "java.lang.Class", &other) ||
        !require_class(layout, "byte[]", &other))
        return false;
    struct written_class *classes = layout->classes.items;
    for (uint32_t i = 0; i < layout->classes.count; i++) {
        uint32_t above = i < graph->types.count ? graph->types.items[i].superclass : NO_INDEX;
        bool is_usable = above != NO_INDEX && classes[above].shape == SHAPE_INSTANCE;
        classes[i].superclass = i == top ? NO_INDEX : is_usable ? above : top;
    }
    return true;
}

/* Only the name ties a class object to its type, and names can repeat. */
static bool pair_class_objects(struct hprof_layout *layout)
{
    const struct java_graph *graph = layout->graph;
    struct string_pool names = {0};
    index_array first_free = {0}, next_free = {0}; /* lists by name, of classes plus 1 */
    bool ok = array_extend_to(&next_free, layout->classes.count);
    for (uint32_t i = (uint32_t)layout->classes.count; ok && i-- > JAVA_MISSING_TYPE + 1;) {
        uint32_t name = string_pool_intern(&names, layout->classes.items[i].name);
        ok = name != NO_INDEX && array_extend_to(&first_free, (size_t)name + 1);
        if (ok && layout->classes.items[i].shape != SHAPE_CLASS_OBJECT) {
            next_free.items[i] = first_free.items[name];
            first_free.items[name] = i + 1;
        }
    }
    for (uint32_t object = 0; ok && object < graph->objects.count; object++) {
        struct written_class own = layout->classes.items[graph->objects.items[object].type];
        if (own.shape != SHAPE_CLASS_OBJECT)
            continue;
        struct written_class class = class_named(java_described_class((const char *)own.name.data));
        uint32_t name = string_pool_find(&names, class.name);
        if (name < first_free.count && first_free.items[name] != 0) {
            layout->classes.items[first_free.items[name] - 1].object = object;
            first_free.items[name] = next_free.items[first_free.items[name] - 1];
        } else {
            class.object = object;
            class.superclass = own.superclass;
            ok = array_append(&layout->classes, class);
        }
    }
    string_pool_free(&names);
    free(first_free.items);
    free(next_free.items);
    return ok;
}

static bool fail_on_class(const struct written_class *class, const char *what, int limit,
                          struct error *error)
{
    return fail(error, T2P_ERROR_LIMIT, "HPROF cannot hold the class %.*s: it has more than %d %s",
                (int)(class->name.size < 200 ? class->name.size : 200),
                (const char *)class->name.data, limit, what);
}

static bool add_declared_slots(struct hprof_layout *layout, uint32_t type, struct error *error)
{
    const struct java_graph *graph = layout->graph;
    layout->round++;
    uint32_t depth = 0, count = 0;
    for (uint32_t at = type; at < graph->types.count; at = layout->classes.items[at].superclass) {
        const struct java_type *owner = &graph->types.items[at];
        count += owner->field_count;
        if (depth++ > MOST_SUPERCLASSES)
            return fail_on_class(&layout->classes.items[type], "superclasses", MOST_SUPERCLASSES,
                                 error);
        if (count > MOST_FIELDS)
            return fail_on_class(&layout->classes.items[type], "fields", MOST_FIELDS, error);
        for (uint32_t i = 0; i < owner->field_count; i++) {
            struct slot_key key =
                next_key(layout, type, graph->field_lists.items[owner->first_field + i]);
            struct slot *slot = table_intern(&layout->slots, &key, NULL);
            if (!slot)
                return false;
            *slot = (struct slot){key, at, i};
        }
    }
    return true;
}

/* The superclass that declares the field, so that readers find it there; or else the type itself.
 */
static uint32_t owner_of(const struct hprof_layout *layout, struct slot_key key)
{
    const struct java_graph *graph = layout->graph;
    for (uint32_t at = key.type; key.field != NO_INDEX && at < graph->types.count;
         at = layout->classes.items[at].superclass) {
        if (strcmp(graph->types.items[at].name, graph->fields.items[key.field].owner) == 0)
            return at;
    }
    return key.type;
}

static bool add_slot(struct hprof_layout *layout, struct slot_key key)
{
    struct slot_key shared = {owner_of(layout, key), key.field, key.use};
    bool is_new;
    struct slot *slot = table_intern(&layout->slots, &shared, &is_new);
    if (!slot)
        return false;
    if (is_new)
        *slot =
            (struct slot){shared, shared.type, layout->classes.items[shared.type].field_count++};
    struct slot own = {key, slot->owner, slot->place};
    slot = table_intern(&layout->slots, &key, NULL);
    if (slot)
        *slot = own;
    return slot != NULL;
}

static bool add_used_slots(struct hprof_layout *layout, uint32_t object)
{
    struct slot_cursor cursor = hprof_layout_slots(layout, object);
    for (uint32_t i = 0; i < layout->graph->objects.items[object].reference_count; i++) {
        struct slot_key key = next_slot(layout, &cursor);
        if (!table_find(&layout->slots, &key) && !add_slot(layout, key))
            return false;
    }
    return true;
}

static bool measure_object(struct hprof_layout *layout, uint32_t object, struct error *error)
{
    struct java_object row = layout->graph->objects.items[object];
    struct written_class *class = &layout->classes.items[row.type];
    uint64_t size = java_shallow_size(layout->graph, object);
    bool is_first = !class->has_instances;
    class->has_instances = true;
    class->least_size = is_first || size < class->least_size ? size : class->least_size;
    class->most_size = is_first || size > class->most_size ? size : class->most_size;
    class->has_registry_size |= java_size_in(&layout->graph->registry_sizes, object) > 0;
    if (class->shape == SHAPE_CLASS_OBJECT)
        return row.reference_count <= MOST_FIELDS ||
               fail_on_class(class, "fields", MOST_FIELDS, error);
    if (class->shape == SHAPE_INSTANCE)
        return (!is_first || add_declared_slots(layout, row.type, error)) &&
               add_used_slots(layout, object);
    if (row.reference_count > 0)
        class->shape = SHAPE_OBJECT_ARRAY;
    /* ART's sizes include a header, and those that came from HPROF do not. */
    if (size < hprof_layout_array_header(layout, hprof_primitive(class->element_type).size) +
                   (uint64_t)row.reference_count * HPROF_ID_BYTES)
        layout->arrays_have_headers = false;
    return true;
}

static bool list_fields(struct hprof_layout *layout, struct error *error)
{
    const struct java_graph *graph = layout->graph;
    for (size_t i = 0; i < layout->classes.count; i++) {
        struct written_class *class = &layout->classes.items[i];
        class->first_field = (uint32_t)layout->fields.count;
        if (class->field_count > MOST_FIELDS)
            return fail_on_class(class, "fields", MOST_FIELDS, error);
        if (!array_extend_to(&layout->fields, layout->fields.count + class->field_count))
            return false;
        for (uint32_t at = 0; at < class->field_count && at < graph->types.items[i].field_count;
             at++)
            layout->fields.items[class->first_field + at] =
                graph->field_lists.items[graph->types.items[i].first_field + at];
    }
    for (size_t i = 0; i < layout->slots.count; i++) {
        const struct slot *slot = table_at(&layout->slots, i);
        layout->fields.items[layout->classes.items[slot->owner].first_field + slot->place] =
            slot->key.field;
    }
    return true;
}

/* `inherited` is the bytes of its superclasses' values. */
static void size_class(struct written_class *class, uint32_t inherited)
{
    if (class->shape == SHAPE_INSTANCE) {
        class->own_bytes = (class->field_count + written_class_has_extra(class)) * HPROF_ID_BYTES +
                           class->has_registry_size * 8U;
        uint64_t taken = (uint64_t)OBJECT_HEADER_BYTES + inherited + class->own_bytes;
        uint64_t missing = class->least_size > taken ? class->least_size - taken : 0;
        class->padding_bytes =
            missing < MOST_PADDING_BYTES ? (uint32_t)missing : MOST_PADDING_BYTES;
        class->own_bytes += class->padding_bytes;
    }
    class->value_bytes = inherited + class->own_bytes;
}

static bool size_classes(struct hprof_layout *layout)
{
    struct written_class *classes = layout->classes.items;
    bool *is_sized = allocate_zeroed(layout->classes.count, sizeof *is_sized);
    index_array chain = {0};
    bool ok = is_sized && array_reserve(&chain, layout->classes.count);
    for (uint32_t start = 0; ok && start < layout->classes.count; start++) {
        for (uint32_t at = start; at != NO_INDEX && !is_sized[at]; at = classes[at].superclass) {
            is_sized[at] = true;
            chain.items[chain.count++] = at;
        }
        while (chain.count > 0) {
            struct written_class *class = &classes[chain.items[--chain.count]];
            size_class(class,
                       class->superclass == NO_INDEX ? 0 : classes[class->superclass].value_bytes);
        }
    }
    for (size_t i = 0; ok && i < layout->slots.count; i++) {
        struct slot *slot = table_at(&layout->slots, i);
        slot->place = classes[slot->key.type].value_bytes - classes[slot->owner].value_bytes +
                      slot->place * HPROF_ID_BYTES;
    }
    free(is_sized);
    free(chain.items);
    return ok;
}

bool hprof_layout_make(struct hprof_layout *layout, const struct java_graph *graph,
                       struct error *error)
{
    *layout = (struct hprof_layout){
        .graph = graph,
        .slots = TABLE_OF(struct slot),
        .uses = allocate_zeroed(graph->fields.count + 1, sizeof *layout->uses),
        .arrays_have_headers = true,
    };
    bool ok = layout->uses && add_classes(layout) && pair_class_objects(layout);
    for (uint32_t object = 0; ok && object < graph->objects.count; object++)
        ok = graph->objects.items[object].type == JAVA_MISSING_TYPE ||
             measure_object(layout, object, error);
    return ok && list_fields(layout, error) && size_classes(layout);
}
