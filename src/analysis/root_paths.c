#include "analysis/root_paths.h"

/* A path up to an object, which it does not include. Paths share their beginnings. */
struct prefix {
    struct prefix_key {
        uint32_t before; /* NO_INDEX if there is only the root */
        uint32_t name;   /* of the last holder's class; for a root, its java_root_type */
        uint32_t field;  /* its name, or NO_INDEX */
        uint32_t strength;
    } key;
    uint32_t holder_type;
    uint32_t holder_field; /* the graph's, or NO_INDEX */
    uint32_t length;
    uint32_t head; /* the prefix of its first PATH_HEAD_STEPS steps */
    uint32_t most_repeats;
    struct digest signature;
};

struct group {
    struct group_key {
        uint32_t set;
        uint32_t prefix; /* NO_INDEX if unreachable */
        uint32_t name;
    } key;
    struct class_sizes sizes;
    struct java_retention retained;
    uint32_t example;
    int64_t example_bytes;
};

struct known_object {
    uint32_t prefix; /* plus 1, or 0 until it is needed */
    uint32_t repeats;
};

struct grouper {
    const struct java_heap *heap;
    struct string_pool names;
    uint32_t *type_names;
    uint32_t *field_names;
    struct known_object *known;
    struct table prefixes;
    struct table groups;
    index_array climbed;
};

void root_paths_free(struct root_paths *paths)
{
    free(paths->paths.items);
    arena_free(&paths->steps);
    *paths = (struct root_paths){0};
}

static bool intern(struct grouper *grouper, const char *text, uint32_t *name)
{
    *name = string_pool_intern(&grouper->names, span_of_text(text));
    return *name != NO_INDEX;
}

/* Free it even after a failure. */
static bool grouper_init(struct grouper *grouper, struct java_heap *heap)
{
    const struct java_graph *graph = &heap->graph;
    *grouper = (struct grouper){
        .heap = heap,
        .type_names = allocate_zeroed(graph->types.count, sizeof(uint32_t)),
        .field_names = allocate_zeroed(graph->fields.count, sizeof(uint32_t)),
        /* Mostly little of it is touched, so it gets no huge pages. */
        .known = calloc(graph->objects.count + 1, sizeof *grouper->known),
        .prefixes = TABLE_OF(struct prefix),
        .groups = TABLE_OF(struct group),
    };
    bool ok =
        grouper->type_names && grouper->field_names && grouper->known && java_heap_find_paths(heap);
    for (size_t i = 0; ok && i < graph->types.count; i++)
        ok = intern(grouper, graph->types.items[i].name, &grouper->type_names[i]);
    for (size_t i = 0; ok && i < graph->fields.count; i++)
        ok = intern(grouper, graph->fields.items[i].name, &grouper->field_names[i]);
    return ok;
}

static void grouper_free(struct grouper *grouper)
{
    string_pool_free(&grouper->names);
    free(grouper->type_names);
    free(grouper->field_names);
    free(grouper->known);
    table_free(&grouper->prefixes);
    table_free(&grouper->groups);
    free(grouper->climbed.items);
}

static struct prefix *prefix_at(const struct grouper *grouper, uint32_t index)
{
    return table_at(&grouper->prefixes, index);
}

static struct digest sign(const struct grouper *grouper, struct digest before, uint32_t name)
{
    struct digest parts[2] = {before};
    if (name != NO_INDEX)
        parts[1] = ((const struct string_pool_entry *)table_at(&grouper->names.entries, name))->key;
    return digest_of(parts, sizeof parts);
}

static bool find_root_prefix(struct grouper *grouper, uint32_t root_type, uint32_t *index)
{
    struct prefix_key key = {NO_INDEX, root_type, NO_INDEX, JAVA_HELD_STRONGLY};
    if (!table_intern_index(&grouper->prefixes, &key, index, NULL))
        return false;
    prefix_at(grouper, *index)->head = *index;
    prefix_at(grouper, *index)->signature.low = root_type;
    return true;
}

/* Whether the step was just taken, or is one more link in a tree of one class, such as TreeMap's
 * `left` after `left` and `right`. */
static bool is_repeat(const struct grouper *grouper, struct prefix_key step, uint32_t target_name)
{
    enum {
        MOST_LINK_FIELDS = 8
    };
    const struct prefix *earlier = prefix_at(grouper, step.before);
    for (int left = target_name == step.name ? MOST_LINK_FIELDS : 1;
         left > 0 && earlier->length > 0 && earlier->key.name == step.name; left--) {
        if (earlier->key.field == step.field && earlier->key.strength == step.strength)
            return true;
        earlier = prefix_at(grouper, earlier->key.before);
    }
    return false;
}

/* The object's holder is known. */
static bool find_step_prefix(struct grouper *grouper, uint32_t object, uint32_t *index)
{
    const struct java_graph *graph = &grouper->heap->graph;
    struct java_step step = grouper->heap->paths.steps[object];
    uint32_t type = graph->objects.items[step.holder].type;
    uint32_t field = java_field_at(graph, step.holder, step.position);
    if (field != NO_INDEX && graph->fields.items[field].name[0] == '\0')
        field = NO_INDEX;
    struct prefix_key key = {grouper->known[step.holder].prefix - 1, grouper->type_names[type],
                             field == NO_INDEX ? NO_INDEX : grouper->field_names[field],
                             java_strength_of(java_references(graph, step.holder)[step.position])};
    struct prefix before = *prefix_at(grouper, key.before);
    bool repeats = is_repeat(grouper, key, grouper->type_names[graph->objects.items[object].type]);
    bool is_new = false;
    *index = key.before;
    if (!repeats && !table_intern_index(&grouper->prefixes, &key, index, &is_new))
        return false;
    struct prefix *prefix = prefix_at(grouper, *index);
    if (is_new) {
        prefix->holder_type = type;
        prefix->holder_field = field;
        prefix->length = before.length + 1;
        prefix->head = prefix->length <= PATH_HEAD_STEPS ? *index : before.head;
        prefix->signature = sign(grouper, sign(grouper, before.signature, key.name), key.field);
    }
    grouper->known[object].repeats = repeats ? grouper->known[step.holder].repeats + 1 : 1;
    if (grouper->known[object].repeats > prefix->most_repeats)
        prefix->most_repeats = grouper->known[object].repeats;
    return true;
}

static bool find_prefix(struct grouper *grouper, uint32_t object, uint32_t *index)
{
    const struct java_step *steps = grouper->heap->paths.steps;
    for (uint32_t at = object; at != NO_INDEX && grouper->known[at].prefix == 0;
         at = steps[at].holder) {
        if (!array_append(&grouper->climbed, at))
            return false;
    }
    while (grouper->climbed.count > 0) {
        uint32_t at = grouper->climbed.items[--grouper->climbed.count];
        if (steps[at].holder == NO_INDEX ? !find_root_prefix(grouper, steps[at].position, index)
                                         : !find_step_prefix(grouper, at, index))
            return false;
        grouper->known[at].prefix = *index + 1;
    }
    *index = grouper->known[object].prefix - 1;
    return true;
}

/* Objects that have a place in the dominator tree come in its order. */
static bool add_object(struct grouper *grouper, uint32_t object, uint32_t set)
{
    const struct java_heap *heap = grouper->heap;
    struct group_key key = {set, NO_INDEX,
                            grouper->type_names[heap->graph.objects.items[object].type]};
    if (heap->paths.strengths[object] != JAVA_UNREACHABLE &&
        !find_prefix(grouper, object, &key.prefix))
        return false;
    struct group *group = table_intern(&grouper->groups, &key, NULL);
    if (!group)
        return false;
    struct class_sizes *sizes = &group->sizes;
    sizes->shallow_bytes = (int64_t)java_add_sizes((uint64_t)sizes->shallow_bytes,
                                                   java_shallow_size(&heap->graph, object));
    sizes->native_bytes = (int64_t)java_add_sizes((uint64_t)sizes->native_bytes,
                                                  java_size_in(&heap->graph.native_sizes, object));
    uint32_t place = heap->dominators.places ? heap->dominators.places[object] : NO_INDEX;
    int64_t bytes = place == NO_INDEX ? 0 : java_retained_bytes(&heap->dominators, place);
    if (place != NO_INDEX)
        java_retention_add(&group->retained, &heap->dominators, place);
    if (sizes->instances++ == 0 || bytes > group->example_bytes) {
        group->example = object;
        group->example_bytes = bytes;
    }
    return true;
}

static struct path_step step_of(const struct java_graph *graph, const struct prefix *prefix)
{
    const char *name = graph->types.items[prefix->holder_type].name;
    struct path_step step = {.class_name = span_of_text(name),
                             .is_array = java_is_array(name),
                             .strength = prefix->key.strength,
                             .repeats = prefix->most_repeats};
    if (prefix->holder_field == NO_INDEX)
        return step;
    const struct java_field *field = &graph->fields.items[prefix->holder_field];
    step.field = field->name;
    /* A class object also has the fields of java.lang.Class, and those of the runtime. */
    step.is_static = java_described_class(name).data && field->owner[0] &&
                     strcmp(field->owner, "java.lang.Class") != 0 &&
                     strcmp(field->owner, "java.lang.Object") != 0;
    if (step.is_static)
        step.class_name = java_described_class(name);
    return step;
}

static bool spell_out(const struct grouper *grouper, const struct group *group,
                      struct root_path *path, struct arena *arena)
{
    const struct java_graph *graph = &grouper->heap->graph;
    uint32_t at = group->key.prefix;
    uint32_t length = at == NO_INDEX ? 0 : prefix_at(grouper, at)->length;
    uint32_t shown =
        length < PATH_HEAD_STEPS + PATH_TAIL_STEPS ? length : PATH_HEAD_STEPS + PATH_TAIL_STEPS;
    struct path_step *steps = arena_allocate(arena, (shown + 1) * sizeof *steps);
    if (!steps)
        return false;
    const char *name = java_type_of(graph, group->example)->name;
    steps[shown] = (struct path_step){
        .class_name = span_of_text(name), .strength = JAVA_HELD_STRONGLY, .repeats = 1};
    for (uint32_t i = shown; i-- > 0; at = prefix_at(grouper, at)->key.before) {
        if (i == PATH_HEAD_STEPS - 1)
            at = prefix_at(grouper, at)->head;
        steps[i] = step_of(graph, prefix_at(grouper, at));
        steps[i].steps_left_out = i == PATH_HEAD_STEPS - 1 ? length - shown : 0;
    }
    path->steps = steps;
    path->step_count = shown + 1;
    return true;
}

static struct root_path path_of(const struct grouper *grouper, const struct group *group)
{
    struct root_path path = {
        .set = group->key.set,
        .strength = grouper->heap->paths.strengths[group->example],
        .root_type = JAVA_NO_ROOT,
        .sizes = group->sizes,
        .example_id = grouper->heap->graph.ids.items[group->example],
    };
    path.sizes.retained_bytes = group->retained.bytes;
    path.sizes.retained_native_bytes = group->retained.native_bytes;
    if (group->key.prefix != NO_INDEX) {
        const struct prefix *prefix = prefix_at(grouper, group->key.prefix);
        path.signature = prefix->signature;
        for (prefix = prefix_at(grouper, prefix->head); prefix->key.before != NO_INDEX;)
            prefix = prefix_at(grouper, prefix->key.before);
        path.root_type = prefix->key.name;
    }
    path.signature = sign(grouper, path.signature, group->key.name);
    return path;
}

struct sorted_path {
    struct root_path path;
    uint32_t group;
};

static int compare_paths(const void *a, const void *b)
{
    const struct root_path *left = a, *right = b;
    if (left->set != right->set)
        return COMPARE(left->set, right->set);
    if (left->strength != right->strength)
        return COMPARE(right->strength, left->strength);
    if (class_sizes_weight(&left->sizes) != class_sizes_weight(&right->sizes))
        return COMPARE(class_sizes_weight(&right->sizes), class_sizes_weight(&left->sizes));
    if (left->sizes.instances != right->sizes.instances)
        return COMPARE(right->sizes.instances, left->sizes.instances);
    return COMPARE(left->signature.low, right->signature.low);
}

static bool list_paths(const struct grouper *grouper, size_t limit, struct root_paths *paths)
{
    size_t count = grouper->groups.count;
    struct sorted_path *sorted = allocate_zeroed(count, sizeof *sorted);
    bool ok = sorted && array_reserve(&paths->paths, count);
    for (uint32_t i = 0; ok && i < count; i++)
        sorted[i] = (struct sorted_path){path_of(grouper, table_at(&grouper->groups, i)), i};
    if (ok)
        qsort(sorted, count, sizeof *sorted, compare_paths);
    for (size_t i = 0, first_of_set = 0; ok && i < count; i++) {
        if (sorted[i].path.set != sorted[first_of_set].path.set)
            first_of_set = i;
        if (limit == 0 || i - first_of_set < limit)
            ok = spell_out(grouper, table_at(&grouper->groups, sorted[i].group), &sorted[i].path,
                           &paths->steps);
        ok = ok && array_append(&paths->paths, sorted[i].path);
    }
    free(sorted);
    return ok;
}

bool root_paths_of_types(struct root_paths *paths, struct java_heap *heap,
                         const uint32_t *type_sets, size_t limit)
{
    const struct java_object *objects = heap->graph.objects.items;
    const struct java_dominators *dominators = &heap->dominators;
    bool *is_wanted = allocate_zeroed(dominators->count, sizeof *is_wanted); /* by place */
    struct grouper grouper;
    bool ok = grouper_init(&grouper, heap) && is_wanted;
    for (uint32_t object = 0; ok && object < heap->graph.objects.count; object++) {
        uint32_t type = objects[object].type;
        if (type == JAVA_MISSING_TYPE || type_sets[type] == NO_INDEX)
            continue;
        if (dominators->places && dominators->places[object] != NO_INDEX)
            is_wanted[dominators->places[object]] = true;
        else
            ok = add_object(&grouper, object, type_sets[type]);
    }
    for (uint32_t place = 0; ok && place < dominators->count; place++) {
        uint32_t object = dominators->order[place].object;
        ok = !is_wanted[place] || add_object(&grouper, object, type_sets[objects[object].type]);
    }
    ok = ok && list_paths(&grouper, limit, paths);
    free(is_wanted);
    grouper_free(&grouper);
    return ok;
}

bool root_paths_of_classes(struct root_paths *paths, struct java_heap *heap,
                           const struct string_pool *class_names, size_t limit)
{
    uint32_t *type_sets = allocate_zeroed(heap->graph.types.count, sizeof *type_sets);
    for (size_t i = 0; type_sets && i < heap->graph.types.count; i++)
        type_sets[i] = string_pool_find(class_names, span_of_text(heap->graph.types.items[i].name));
    bool ok = type_sets && root_paths_of_types(paths, heap, type_sets, limit);
    free(type_sets);
    return ok;
}

bool root_paths_of_objects(struct root_paths *paths, struct java_heap *heap,
                           const holder_array *objects)
{
    struct grouper grouper;
    bool ok = grouper_init(&grouper, heap);
    for (uint32_t i = 0; ok && i < objects->count; i++)
        ok = add_object(&grouper, objects->items[i].object, i);
    ok = ok && list_paths(&grouper, 0, paths);
    grouper_free(&grouper);
    return ok;
}
