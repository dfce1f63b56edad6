#include "report/dataset.h"

#include "analysis/ranking.h"
#include "profile/builder.h"

void datasets_free(dataset_array *datasets)
{
    for (size_t i = 0; i < datasets->count; i++) {
        free(datasets->items[i].dumps.items);
        free(datasets->items[i].totals);
        free(datasets->items[i].kept_sites.items);
    }
    free(datasets->items);
}

struct profile dataset_empty_profile(const struct dataset *dataset)
{
    const struct trace *trace = dataset->selection->trace;
    return (struct profile){
        .dictionary = &trace->dictionary, .trace = trace, .types = dataset->types};
}

static bool replay_dumps(const struct dataset *dataset, step_visitor *visit, void *context,
                         struct error *error)
{
    const struct trace *trace = dataset->selection->trace;
    struct heap_replay replay = {.trace = trace};
    uint32_t next = trace->heaps.items[dataset->heap].first_dump;
    bool ok = true;
    for (uint32_t step = 0; ok && step < dataset->step_count; step++) {
        uint32_t dump = dataset->dumps.items[step];
        struct profile profile = dataset_empty_profile(dataset);
        if (dataset->types.kind == T2P_KIND_HEAP)
            ok = heap_replay_interval(&replay, next, dump, &profile.samples, error);
        else
            ok = builder_add_java_tree(&trace->dumps.items[dump], &profile, error);
        ok = ok && focus_apply(&dataset->selection->focus, &profile) &&
             visit(context, step, &profile);
        next = dump + 1;
        profile_free(&profile);
    }
    heap_replay_free(&replay);
    return ok;
}

static bool replay_side(const struct dataset *dataset, enum side side, step_visitor *visit,
                        void *context, struct error *error)
{
    const struct group *group = dataset->compared->pair.groups[side];
    struct builder builder;
    bool ok = builder_init(&builder, &dataset->comparison->sides[side].selection);
    for (size_t i = 0; ok && i < group->choices.count; i++) {
        struct profile profile = {0};
        ok = builder_build(&builder, group->choices.items[i], &profile, error) &&
             visit(context, side, &profile);
        profile_free(&profile);
    }
    builder_free(&builder);
    return ok;
}

static bool replay_profiles(const struct dataset *dataset, step_visitor *visit, void *context)
{
    bool ok = true;
    for (uint32_t step = 0; ok && step < dataset->step_count; step++)
        ok = visit(context, step, &dataset->profiles[step]);
    return ok;
}

bool dataset_replay(const struct dataset *dataset, step_visitor *visit, void *context,
                    struct error *error)
{
    if (dataset->compared)
        return replay_side(dataset, BEFORE, visit, context, error) &&
               replay_side(dataset, AFTER, visit, context, error);
    if (dataset->profiles)
        return replay_profiles(dataset, visit, context);
    if (dataset_has_slices(dataset))
        return slices_replay(&dataset->slices, dataset->selection, dataset_empty_profile(dataset),
                             visit, context, error);
    return replay_dumps(dataset, visit, context, error);
}

static bool add_to_totals(void *context, uint32_t step, const struct profile *profile)
{
    struct dataset *dataset = context;
    add_samples(dataset->totals[step], profile);
    return true;
}

static bool measure(struct dataset *dataset, struct error *error)
{
    dataset->totals = allocate_zeroed(dataset->step_count, sizeof *dataset->totals);
    if (!dataset->totals || !dataset_replay(dataset, add_to_totals, dataset, error))
        return false;
    for (enum value value = 0; value < VALUE_COUNT; value++) {
        int64_t amount = 0;
        for (uint32_t step = 0; step < dataset->step_count; step++) {
            int64_t *total = &dataset->totals[step][value];
            amount = (dataset_is_running(dataset, value) ? amount : 0) + *total;
            *total = dataset_has_slices(dataset) ? *total : amount;
            dataset->peaks[value] = amount > dataset->peaks[value] ? amount : dataset->peaks[value];
        }
    }
    return true;
}

static bool add_heap(dataset_array *datasets, struct dataset empty, uint32_t heap,
                     struct error *error)
{
    const struct trace *trace = empty.selection->trace;
    const struct filter *filter = &empty.selection->filter;
    const struct trace_heap *row = &trace->heaps.items[heap];
    if (!array_append(datasets, empty))
        return false;
    struct dataset *dataset = &datasets->items[datasets->count - 1];
    dataset->heap = heap;
    for (uint32_t dump = row->first_dump; dump < row->first_dump + row->dump_count; dump++) {
        if (filter_keeps_dump(filter, trace, &trace->dumps.items[dump]) &&
            !array_append(&dataset->dumps, dump))
            return false;
    }
    dataset->step_count = (uint32_t)dataset->dumps.count;
    return sample_types_of(&row->row, filter, &dataset->types, error);
}

static bool add_events(dataset_array *datasets, struct dataset dataset, struct error *error)
{
    slices_array plans = {0};
    struct filter filter = dataset.selection->filter;
    filter.lists_weight = true;
    bool ok = slices_plan(&plans, dataset.selection, error);
    for (size_t i = 0; ok && i < plans.count; i++) {
        dataset.slices = plans.items[i];
        dataset.step_count = dataset.slices.count;
        ok = sample_types_of_event(dataset_event(&dataset), &filter, &dataset.types, error);
        for (size_t type = 0; ok && type < dataset.types.count; type++) {
            if (sample_type_is_time(&dataset.types.items[type]))
                dataset.types.shown = type;
        }
        ok = ok && array_append(datasets, dataset);
    }
    free(plans.items);
    return ok;
}

/* The amounts of two events do not compare, so those keep their order, after CPU time. */
static int compare_datasets(const void *a, const void *b)
{
    const struct dataset *left = a, *right = b;
    if (left->types.kind != right->types.kind)
        return COMPARE(left->types.kind, right->types.kind);
    if (dataset_has_slices(left)) {
        int order = COMPARE(dataset_event(right)->is_cpu_time, dataset_event(left)->is_cpu_time);
        return order ? order : COMPARE(left->slices.event, right->slices.event);
    }
    int order =
        COMPARE(right->peaks[dataset_shown_value(right)], left->peaks[dataset_shown_value(left)]);
    return order ? order : COMPARE(left->heap, right->heap);
}

bool datasets_list(dataset_array *datasets, const struct selection *selection, struct error *error)
{
    struct dataset empty = {.selection = selection, .heap = NO_INDEX};
    struct table heaps = TABLE_OF_KEYS(uint32_t);
    bool ok = true;
    for (size_t i = 0; ok && i < selection->choices.count; i++) {
        uint32_t heap = selection->choices.items[i].heap;
        bool is_new;
        ok = table_intern(&heaps, &heap, &is_new);
        if (ok && is_new)
            ok = heap == NO_INDEX ? add_events(datasets, empty, error)
                                  : add_heap(datasets, empty, heap, error);
    }
    table_free(&heaps);
    for (size_t i = 0; ok && i < datasets->count; i++)
        ok = measure(&datasets->items[i], error);
    if (ok)
        array_sort(datasets, compare_datasets);
    return ok;
}

/* A Java table also has what classes retain, which no stack has. */
static struct sample_types types_of_stacks(struct sample_types types)
{
    while (types.kind == T2P_KIND_JAVA_HEAP &&
           types.items[types.count - 1].value != VALUE_LIVE_BYTES)
        types.count--;
    types.shown = types.shown < types.count ? types.shown : types.count - 1;
    return types;
}

/* They can be small: a class is ranked by what it keeps alive. */
static bool keep_first_rows(struct dataset *dataset)
{
    enum {
        KEPT_ROWS = 40
    };
    bool ok = true;
    for (uint32_t row = 0; ok && row < KEPT_ROWS && row < dataset->compared->changes.count; row++)
        ok = array_append(&dataset->kept_sites, row);
    return ok;
}

bool datasets_list_compared(dataset_array *datasets, const struct diff *diff, struct error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < diff->tables.count; i++) {
        struct dataset dataset = {.selection = &diff->comparison.sides[AFTER].selection,
                                  .types = types_of_stacks(diff->tables.items[i].types),
                                  .heap = NO_INDEX,
                                  .comparison = &diff->comparison,
                                  .compared = &diff->tables.items[i],
                                  .step_count = SIDE_COUNT};
        ok = array_append(datasets, dataset) && keep_first_rows(&datasets->items[i]) &&
             measure(&datasets->items[i], error);
    }
    return ok;
}
