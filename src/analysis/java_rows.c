#include "analysis/java_rows.h"

static const struct sample_type retained_types[] = {
    {.name = "retained",
     .unit = "bytes",
     .value = VALUE_RETAINED_BYTES,
     .go_name = "retained",
     .key = "retained_bytes",
     .heading = "RETAINED",
     .label = "Retained bytes"},
    {.name = "retained_native",
     .unit = "bytes",
     .value = VALUE_RETAINED_NATIVE_BYTES,
     .go_name = "retained_native",
     .key = "retained_native_bytes",
     .heading = "NATIVE RETAINED",
     .label = "Retained native bytes"},
    {.name = "native",
     .unit = "bytes",
     .value = VALUE_NATIVE_BYTES,
     .go_name = "native",
     .key = "native_bytes",
     .heading = "NATIVE",
     .label = "Native bytes"},
};

static bool needs_objects(const struct request *request)
{
    return request->retained_value || request->grouping == BY_OBJECT;
}

static const struct sample_type *retained_type_named(const char *name)
{
    for (size_t i = 0; name && i < COUNT_OF(retained_types); i++) {
        if (strcmp(name, retained_types[i].name) == 0 || strcmp(name, retained_types[i].key) == 0)
            return &retained_types[i];
    }
    return NULL;
}

bool java_rows_prepare(struct request *request, struct error *error)
{
    struct filter *filter = &request->filter;
    const struct sample_type *type = request->retained_value = retained_type_named(filter->value);
    if (request->grouping == BY_OBJECT && filter->value &&
        (!type || type->value == VALUE_NATIVE_BYTES))
        return fail(error, T2P_ERROR_USAGE, "--by object ranks by retained or retained_native");
    if (!needs_objects(request))
        return true;
    filter->value = NULL;
    filter_need(filter, T2P_KIND_JAVA_HEAP,
                type ? "only a Java heap has retained sizes" : "--by object needs a Java heap");
    if (request->is_tree) {
        /* What lies under a class in the dominator tree is what it retains. */
        filter->flags |= T2P_DOMINATORS;
        request->retained_value = NULL;
        return (type && type->value == VALUE_RETAINED_BYTES) ||
               fail(error, T2P_ERROR_USAGE, "a tree takes --value retained, which has both sizes");
    }
    if (request->grouping == BY_PROCESS)
        return fail(error, T2P_ERROR_USAGE, "a process retains all its objects; leave out --value");
    return !(filter->focus || filter->ignore) ||
           fail(error, T2P_ERROR_USAGE,
                "retained sizes are of the whole heap, so they do not go with --focus or --ignore; "
                "--tree --value retained takes those");
}

bool java_rows_are_due(const struct request *request, const struct trace *trace, uint32_t kind,
                       bool *is_due, struct warnings *warnings, struct error *error)
{
    *is_due = kind == T2P_KIND_JAVA_HEAP && !request->is_tree && request->grouping != BY_PROCESS &&
              !request->filter.focus && !request->filter.ignore;
    if (!*is_due || java_heaps_are_stored(trace))
        return true;
    *is_due = false;
    return needs_objects(request) ? fail(error, T2P_ERROR_NO_PROFILE, JAVA_NO_OBJECTS_MESSAGE)
                                  : warnings_add(warnings, JAVA_NO_OBJECTS_MESSAGE);
}

bool java_rows_add_group(struct retention *retention, const struct trace *trace,
                         const struct group *group, bool with_owned_arrays, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < group->choices.count; i++)
        ok = retention_add_dumps(retention, trace, group->choices.items[i]->first_dump,
                                 group->choices.items[i]->last_dump, with_owned_arrays, error);
    return ok;
}

void java_rows_add_types(const struct request *request, struct sample_types *types, bool has_native)
{
    const struct sample_type *ranked = request->retained_value;
    if (!ranked && request->grouping == BY_OBJECT)
        ranked = &retained_types[0];
    for (size_t i = 0; i < COUNT_OF(retained_types); i++) {
        if (ranked == &retained_types[i])
            types->shown = types->count;
        types->items[types->count++] = retained_types[i];
    }
    types->overlapping_values = 1U << VALUE_RETAINED_BYTES | 1U << VALUE_RETAINED_NATIVE_BYTES;
    /* The "[native]" rows show what a class owns itself. */
    types->minor_values = 1U << VALUE_NATIVE_BYTES;
    if (!has_native)
        types->minor_values |= 1U << VALUE_RETAINED_NATIVE_BYTES;
}

static void set_sizes(int64_t *values, struct class_sizes sizes)
{
    values[VALUE_RETAINED_BYTES] = sizes.retained_bytes;
    values[VALUE_RETAINED_NATIVE_BYTES] = sizes.retained_native_bytes;
    values[VALUE_NATIVE_BYTES] = sizes.native_bytes;
}

bool java_rows_fill(const struct request *request, struct ranking *ranking,
                    const struct retention *retention)
{
    set_sizes(ranking->totals, retention->total);
    for (size_t i = 0; i < ranking->rows.count; i++) {
        struct rank *row = &ranking->rows.items[i];
        set_sizes(row->values,
                  retention_of_class(retention, ranking_names(ranking, row->key).function));
    }
    if (!request->retained_value)
        return true;
    ranking->ranked = request->retained_value->value;
    return ranking_sort(ranking);
}

void object_rows_free(struct object_rows *rows)
{
    free(rows->holders.items);
    root_paths_free(&rows->paths);
    retention_free(&rows->retention);
}

bool object_rows_find(struct object_rows *rows, const struct request *request,
                      const struct trace *trace, const struct choice *choice, struct error *error)
{
    if (choice->first_dump != choice->last_dump)
        return fail(error, T2P_ERROR_NO_PROFILE,
                    "several Java heaps have this process and time; choose one with --dump");
    bool is_by_native =
        request->retained_value && request->retained_value->value == VALUE_RETAINED_NATIVE_BYTES;
    struct java_heap heap;
    bool ok = java_heap_load(&heap, trace, &trace->dumps.items[choice->last_dump], error) &&
              retention_add(&rows->retention, &heap, false) &&
              retention_find_holders(&heap, is_by_native, request->limit, &rows->holders) &&
              root_paths_of_objects(&rows->paths, &heap, &rows->holders);
    java_heap_free(&heap);
    return ok;
}

static int compare_changes(const void *a, const void *b)
{
    const struct change *left = a, *right = b;
    return left->sizes[0] != right->sizes[0] ? COMPARE(right->sizes[0], left->sizes[0])
                                             : COMPARE(left->order, right->order);
}

static uint64_t magnitude(int64_t amount)
{
    return amount < 0 ? -(uint64_t)amount : (uint64_t)amount;
}

/* A row whose only change is in what it retains is on the way to a holder, and no finding. */
static void order_by_blame(const struct request *request, const struct java_growth *growth,
                           change_array *changes)
{
    size_t kept = 0;
    for (size_t i = 0; i < changes->count; i++) {
        struct change change = changes->items[i];
        const struct class_growth *class = java_growth_of(growth, change.names.function);
        if (class && !request->filter.value && !request->normalizes)
            change.sizes[0] = magnitude(class->blamed_bytes);
        change.order = (uint32_t)i;
        if (change.values[BEFORE][VALUE_LIVE_COUNT] != change.values[AFTER][VALUE_LIVE_COUNT] ||
            change.values[BEFORE][VALUE_LIVE_BYTES] != change.values[AFTER][VALUE_LIVE_BYTES])
            changes->items[kept++] = change;
    }
    changes->count = kept;
    array_sort(changes, compare_changes);
}

bool java_rows_explain(const struct request *request, struct java_growth *growth,
                       const struct trace *const traces[SIDE_COUNT],
                       const struct group *const groups[SIDE_COUNT], change_array *changes,
                       struct error *error)
{
    if (!request->retained_value)
        order_by_blame(request, growth, changes);
    struct java_dump dumps[SIDE_COUNT];
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        if (groups[side]->choices.count != 1)
            return true;
        const struct choice *choice = groups[side]->choices.items[0];
        dumps[side] = (struct java_dump){traces[side], choice->first_dump, choice->last_dump};
    }
    struct string_pool grown = {0};
    bool ok = true;
    for (size_t i = 0;
         ok && i < request_rows(request, changes->count) && i < MOST_EXPLAINED_CLASSES; i++) {
        const char *name = changes->items[i].names.function;
        const struct class_growth *class = java_growth_of(growth, name);
        if (class && class->blamed_bytes > 0)
            ok = string_pool_intern(&grown, span_of_text(name)) != NO_INDEX;
    }
    ok = ok && java_growth_find_paths(growth, dumps[BEFORE], dumps[AFTER], &grown, error);
    string_pool_free(&grown);
    return ok;
}
