#include "profile/builder.h"

#include "profile/comments.h"
#include "profile/java_heap.h"
#include "profile/kinds.h"
#include "store/records.h"

bool builder_init(struct builder *builder, const struct selection *selection)
{
    *builder = (struct builder){.selection = selection, .replay.trace = selection->trace};
    if (!array_extend_to(&builder->final_dumps, selection->trace->heaps.count))
        return false;
    for (size_t i = 0; i < selection->choices.count; i++) {
        const struct choice *choice = &selection->choices.items[i];
        if (choice->heap != NO_INDEX &&
            choice->last_dump > builder->final_dumps.items[choice->heap])
            builder->final_dumps.items[choice->heap] = choice->last_dump;
    }
    return true;
}

void builder_free(struct builder *builder)
{
    heap_replay_free(&builder->replay);
    free(builder->final_dumps.items);
}

static bool add_heap_samples(struct builder *builder, const struct choice *choice,
                             struct profile *profile, struct error *error)
{
    if (builder->selection->filter.flags & T2P_PER_INTERVAL)
        return heap_replay_interval(&builder->replay, choice->first_dump, choice->last_dump,
                                    &profile->samples, error);
    bool is_final = choice->last_dump == builder->final_dumps.items[choice->heap];
    return heap_replay_at(&builder->replay, choice->last_dump, is_final, &profile->samples, error);
}

bool builder_add_java_tree(const struct dump *dump, struct profile *profile, struct error *error)
{
    const struct trace *trace = profile->trace;
    uint32_t first_node = (uint32_t)profile->nodes.count;
    struct java_nodes nodes = java_nodes_of(trace->store, dump, error);
    bool ok = true;
    for (struct java_node row; ok && java_nodes_next(&nodes, &row);)
        ok = profile_add_java_node(profile, first_node, &row);
    return java_nodes_end(&nodes) && ok;
}

/* The tree of a graph that lost its roots is a node that says so. */
static bool add_dominator_tree(const struct dump *dump, struct profile *profile,
                               struct error *error)
{
    struct java_heap heap;
    bool ok = java_heap_load(&heap, profile->trace, dump, error) &&
              (heap.graph.roots.count == 0 ? builder_add_java_tree(dump, profile, error)
                                           : java_heap_add_dominator_tree(&heap, profile, error));
    java_heap_free(&heap);
    return ok;
}

static bool add_java_samples(const struct filter *filter, const struct choice *choice,
                             struct profile *profile, struct error *error)
{
    bool ok = true;
    for (uint32_t i = choice->first_dump; ok && i <= choice->last_dump; i++) {
        const struct dump *dump = &profile->trace->dumps.items[i];
        ok = filter->flags & T2P_DOMINATORS ? add_dominator_tree(dump, profile, error)
                                            : builder_add_java_tree(dump, profile, error);
    }
    return ok;
}

static bool add_stack_counts(const struct process_tally *tally, struct profile *profile)
{
    bool has_weights = sample_types_find(&profile->types, VALUE_WEIGHT);
    if (!array_reserve(&profile->samples, tally->counts.count))
        return false;
    for (size_t i = 0; i < tally->counts.count; i++) {
        const struct stack_count *count = &tally->counts.items[i];
        profile->samples.items[profile->samples.count++] = (struct sample){
            count->callstack,
            count->thread,
            {[VALUE_SAMPLES] = count->samples, [VALUE_WEIGHT] = has_weights ? count->weight : 0}};
    }
    return true;
}

static bool add_perf_samples(const struct selection *selection, const struct choice *choice,
                             struct profile *profile)
{
    profile->has_thread_labels = selection->filter.flags & T2P_THREAD_LABELS;
    profile->has_process_roots = choice->process == NO_INDEX;
    int64_t samples = 0, weight = 0;
    for (uint32_t i = 0; i < choice->tally_count; i++) {
        const struct process_tally *tally =
            &selection->perf.processes.items[choice->first_tally + i];
        samples += tally->samples;
        weight += tally->weight;
        if (!add_stack_counts(tally, profile))
            return false;
    }
    /* At a fixed frequency the period varies, and its mean stands for it. */
    uint64_t period = selection_event(selection, choice)->period;
    if (sample_types_find(&profile->types, VALUE_WEIGHT))
        profile->period = period > 0 && period <= INT64_MAX ? (int64_t)period
                                                            : weight / (samples > 0 ? samples : 1);
    return true;
}

bool builder_build(struct builder *builder, const struct choice *choice, struct profile *profile,
                   struct error *error)
{
    const struct selection *selection = builder->selection;
    profile->trace = selection->trace;
    profile->dictionary = &selection->trace->dictionary;
    if (!selection_types(selection, choice, &profile->types, error) ||
        !comments_add(selection, choice, profile))
        return false;
    if (choice->summary.kind == T2P_KIND_PERF)
        return add_perf_samples(selection, choice, profile);
    return (choice->summary.kind == T2P_KIND_HEAP
                ? add_heap_samples(builder, choice, profile, error)
                : add_java_samples(&selection->filter, choice, profile, error)) &&
           focus_apply(&selection->focus, profile);
}
