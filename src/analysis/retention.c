#include "analysis/retention.h"

void retention_free(struct retention *retention)
{
    string_pool_free(&retention->names);
    free(retention->classes.items);
    table_free(&retention->owned_arrays);
    *retention = (struct retention){0};
}

static void add_to(int64_t *sum, int64_t amount)
{
    *sum = (int64_t)java_add_sizes((uint64_t)*sum, (uint64_t)amount);
}

static void add_sizes(struct class_sizes *sum, const struct class_sizes *sizes)
{
    add_to(&sum->instances, sizes->instances);
    add_to(&sum->shallow_bytes, sizes->shallow_bytes);
    add_to(&sum->retained_bytes, sizes->retained_bytes);
    add_to(&sum->native_bytes, sizes->native_bytes);
    add_to(&sum->retained_native_bytes, sizes->retained_native_bytes);
}

/* One class, in one graph. */
struct class_tally {
    int64_t instances;
    int64_t shallow_bytes;
    int64_t native_bytes;
    struct java_retention retained;
    bool is_array;
};

static void tally_place(struct class_tally *sums, const struct java_dominators *dominators,
                        uint32_t place)
{
    sums->instances++;
    sums->shallow_bytes += java_shallow_at(dominators, place);
    sums->native_bytes += java_native_at(dominators, place);
    java_retention_add(&sums->retained, dominators, place);
}

static struct class_sizes sizes_of(const struct class_tally *sums)
{
    return (struct class_sizes){sums->instances, sums->shallow_bytes, sums->retained.bytes,
                                sums->native_bytes, sums->retained.native_bytes};
}

struct open_owner {
    uint32_t end;
    uint32_t class;
};

struct tally {
    struct retention *retention;
    const struct java_heap *heap;
    uint32_t *type_classes;
    struct class_tally *classes;
    ARRAY(struct open_owner) owners; /* the dominators of the current place that are no arrays */
};

static bool note_owner(struct tally *tally, uint32_t place, uint32_t class)
{
    const struct java_dominators *dominators = &tally->heap->dominators;
    while (tally->owners.count > 0 && tally->owners.items[tally->owners.count - 1].end <= place)
        tally->owners.count--;
    uint32_t end = dominators->order[place].end;
    if (!tally->classes[class].is_array)
        return end == place + 1 || array_append(&tally->owners, (struct open_owner){end, class});
    if (tally->owners.count == 0)
        return true;
    struct owned_arrays_key key = {class, tally->owners.items[tally->owners.count - 1].class};
    struct owned_arrays *owned = table_intern(&tally->retention->owned_arrays, &key, NULL);
    if (owned)
        add_to(&owned->bytes, java_shallow_at(dominators, place));
    return owned != NULL;
}

static bool tally_objects(struct tally *tally, bool with_owned_arrays)
{
    enum {
        AHEAD = 24
    };
    const struct java_dominators *dominators = &tally->heap->dominators;
    const struct java_object *objects = tally->heap->graph.objects.items;
    for (uint32_t place = 0; place < dominators->count; place++) {
        if (dominators->count - place > AHEAD)
            __builtin_prefetch(&objects[dominators->order[place + AHEAD].object]);
        uint32_t class = tally->type_classes[objects[dominators->order[place].object].type];
        tally_place(&tally->classes[class], dominators, place);
        if (with_owned_arrays && !note_owner(tally, place, class))
            return false;
    }
    return true;
}

static bool number_classes(struct tally *tally)
{
    const struct java_graph *graph = &tally->heap->graph;
    struct string_pool *names = &tally->retention->names;
    tally->type_classes = allocate_zeroed(graph->types.count, sizeof *tally->type_classes);
    for (size_t i = 0; tally->type_classes && i < graph->types.count; i++) {
        tally->type_classes[i] =
            string_pool_intern(names, span_of_text(graph->types.items[i].name));
        if (tally->type_classes[i] == NO_INDEX)
            return false;
    }
    tally->classes = allocate_zeroed(string_pool_count(names), sizeof *tally->classes);
    for (uint32_t i = 0; tally->classes && i < string_pool_count(names); i++)
        tally->classes[i].is_array = java_is_array(string_pool_text(names, i));
    return tally->type_classes && tally->classes &&
           array_extend_to(&tally->retention->classes, string_pool_count(names));
}

bool retention_add(struct retention *retention, struct java_heap *heap, bool with_owned_arrays)
{
    if (retention->owned_arrays.record_size == 0)
        retention->owned_arrays = TABLE_OF(struct owned_arrays);
    struct tally tally = {.retention = retention, .heap = heap};
    bool ok = java_heap_find_dominators(heap) && number_classes(&tally) &&
              tally_objects(&tally, with_owned_arrays);
    for (size_t i = 0; ok && i < retention->classes.count; i++) {
        const struct class_tally *sums = &tally.classes[i];
        struct class_sizes sizes = sizes_of(sums);
        add_sizes(&retention->classes.items[i], &sizes);
        /* Together, all objects retain just themselves. */
        add_sizes(&retention->total,
                  &(struct class_sizes){sums->instances, sums->shallow_bytes, sums->shallow_bytes,
                                        sums->native_bytes, sums->native_bytes});
    }
    free(tally.type_classes);
    free(tally.classes);
    free(tally.owners.items);
    return ok;
}

bool retention_add_dumps(struct retention *retention, const struct trace *trace,
                         uint32_t first_dump, uint32_t last_dump, bool with_owned_arrays,
                         struct error *error)
{
    bool ok = true;
    for (uint32_t dump = first_dump; ok && dump <= last_dump; dump++) {
        struct java_heap heap;
        ok = java_heap_load(&heap, trace, &trace->dumps.items[dump], error) &&
             retention_add(retention, &heap, with_owned_arrays);
        java_heap_free(&heap);
    }
    return ok;
}

struct class_sizes retention_of_class(const struct retention *retention, const char *name)
{
    uint32_t class = string_pool_find(&retention->names, span_of_text(name));
    return class == NO_INDEX ? (struct class_sizes){0} : retention->classes.items[class];
}

struct class_sizes retention_of_types(const struct java_heap *heap, const uint32_t *type_sets)
{
    const struct java_dominators *dominators = &heap->dominators;
    struct class_tally sums = {0};
    for (uint32_t place = 0; place < dominators->count; place++) {
        if (type_sets[heap->graph.objects.items[dominators->order[place].object].type] != NO_INDEX)
            tally_place(&sums, dominators, place);
    }
    return sizes_of(&sums);
}

struct sized_place {
    uint64_t bytes;
    uint32_t place;
};

static int compare_sizes(const void *a, const void *b)
{
    const struct sized_place *left = a, *right = b;
    return left->bytes != right->bytes ? COMPARE(right->bytes, left->bytes)
                                       : COMPARE(left->place, right->place);
}

static struct holder holder_at(const struct java_heap *heap, uint32_t place)
{
    const struct java_dominators *dominators = &heap->dominators;
    uint32_t object = dominators->order[place].object;
    return (struct holder){
        .object = object,
        .id = heap->graph.ids.items[object],
        .class_name = java_type_of(&heap->graph, object)->name,
        .retained_objects = dominators->order[place].end - place,
        .sizes = {1, java_shallow_at(dominators, place), java_retained_bytes(dominators, place),
                  java_native_at(dominators, place), java_retained_native(dominators, place)},
    };
}

bool retention_find_holders(struct java_heap *heap, bool is_by_native, size_t limit,
                            holder_array *holders)
{
    ARRAY(struct sized_place) largest = {0};
    const struct java_dominators *dominators = &heap->dominators;
    bool ok = java_heap_find_dominators(heap);
    if (limit > dominators->count)
        limit = dominators->count;
    /* Whenever the candidates have doubled, the smaller half goes and sets the bar. */
    uint64_t least = 0;
    for (uint32_t place = 0; ok && place < dominators->count; place++) {
        uint64_t bytes = (uint64_t)(is_by_native ? java_retained_native(dominators, place)
                                                 : java_retained_bytes(dominators, place));
        if (bytes >= least)
            ok = array_append(&largest, (struct sized_place){bytes, place});
        if (ok && largest.count == 2 * limit) {
            array_sort(&largest, compare_sizes);
            largest.count = limit;
            least = largest.items[limit - 1].bytes + 1;
        }
    }
    array_sort(&largest, compare_sizes);
    for (size_t i = 0; ok && i < largest.count && i < limit; i++)
        ok = array_append(holders, holder_at(heap, largest.items[i].place));
    free(largest.items);
    return ok;
}
