#include "report/stack_tree.h"

#include "analysis/ranking.h"

void stack_tree_free(struct stack_tree *tree)
{
    compared_sites_free(&tree->compared_sites);
    frame_tree_free(&tree->paths);
    table_free(&tree->stacks);
    free(tree->thread_nodes.items);
    free(tree->stack_of_sample.items);
    free(tree->keys.items);
    free(tree->site_of_sample.items);
    free(tree->node_of_java_node.items);
}

static bool descend_thread(struct stack_tree *tree, uint32_t thread, uint32_t *node)
{
    if (!array_extend_to(&tree->thread_nodes, (size_t)thread + 1))
        return false;
    uint32_t *known = &tree->thread_nodes.items[thread];
    if (*known == 0) {
        uint32_t of_process, of_thread;
        if (!frame_of_process(tree->frames, thread, &of_process) ||
            !frame_of_thread(tree->frames, thread, &of_thread) ||
            (of_process != NO_INDEX && !frame_tree_descend(&tree->paths, of_process, node)) ||
            (of_thread != NO_INDEX && !frame_tree_descend(&tree->paths, of_thread, node)))
            return false;
        *known = *node + 1;
    }
    *node = *known - 1;
    return true;
}

static bool add_callstacks(struct stack_tree *tree, size_t first, size_t count)
{
    struct sites *sites = tree->frames->sites;
    struct stack_walk walks[MOST_WALKS];
    for (size_t i = 0; i < count; i++) {
        struct tree_stack *stack = stack_tree_stack(tree, first + i);
        struct stack callstack = sites->trace->stacks.items[stack->key.stack];
        __builtin_prefetch(callstack.locations);
        walks[i] = (struct stack_walk){callstack.locations, callstack.locations + callstack.depth,
                                       &stack->node};
        if (stack->key.thread != NO_INDEX && !descend_thread(tree, stack->key.thread, &stack->node))
            return false;
    }
    bool ok = frame_tree_walk(&tree->paths, tree->frames, walks, count);
    for (size_t i = 0; ok && i < count; i++) {
        struct tree_stack *stack = stack_tree_stack(tree, first + i);
        ok = sites_of_callstack(sites, stack->key.stack, &stack->site);
    }
    return ok;
}

static bool place_java_nodes(struct stack_tree *tree, const struct profile *profile)
{
    index_array *nodes = &tree->node_of_java_node;
    nodes->count = 0;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct stack_node java = profile->nodes.items[i];
        uint32_t node = java.parent == NO_INDEX ? 0 : nodes->items[java.parent];
        if (!frame_tree_descend_location(&tree->paths, tree->frames, java.location, &node) ||
            !array_append(nodes, node))
            return false;
    }
    return sites_of_samples(tree->frames->sites, profile, &tree->site_of_sample);
}

/* Gives the stacks from `first` on their nodes and their sites. */
static bool add_stacks(struct stack_tree *tree, const struct profile *profile, size_t first)
{
    size_t end = tree->stacks.count;
    bool is_java = tree->dataset->types.kind == T2P_KIND_JAVA_HEAP, ok = true;
    for (size_t i = 0; is_java && i < profile->samples.count; i++) {
        if (tree->stack_of_sample.items[i] < first)
            continue;
        struct tree_stack *stack = stack_tree_stack(tree, tree->stack_of_sample.items[i]);
        stack->node = stack->key.stack;
        stack->site = tree->site_of_sample.items[i];
    }
    if (!is_java && first < end)
        ok = sites_prepare_callstacks(tree->frames->sites, &profile->samples);
    for (size_t i = first; !is_java && ok && i < end; i += MOST_WALKS)
        ok = add_callstacks(tree, i, end - i < MOST_WALKS ? end - i : MOST_WALKS);
    for (size_t i = first; tree->dataset->compared && ok && i < end; i++) {
        struct tree_stack *stack = stack_tree_stack(tree, i);
        ok = compared_sites_match(&tree->compared_sites, stack->key.side, tree->frames->sites,
                                  &stack->site);
    }
    return ok;
}

struct site_names stack_tree_site_names(const struct stack_tree *tree, uint32_t site)
{
    return tree->dataset->compared ? tree->compared_sites.names.items[site]
                                   : sites_names(tree->caches->sites, site);
}

bool stack_tree_place(struct stack_tree *tree, uint32_t step, const struct profile *profile)
{
    enum side side = dataset_side(tree->dataset, step);
    tree->frames = &tree->caches[side];
    bool is_java = tree->dataset->types.kind == T2P_KIND_JAVA_HEAP;
    size_t count = profile->samples.count, first_new = tree->stacks.count;
    if ((is_java && !place_java_nodes(tree, profile)) || !array_extend_to(&tree->keys, count) ||
        !array_extend_to(&tree->stack_of_sample, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        tree->keys.items[i] = (struct tree_stack_key){
            is_java ? tree->node_of_java_node.items[sample->stack] : sample->stack,
            dataset_has_slices(tree->dataset) ? sample->thread : NO_INDEX, side};
    }
    return table_intern_all(&tree->stacks, tree->keys.items, count, tree->stack_of_sample.items) &&
           add_stacks(tree, profile, first_new);
}

static void weigh(const struct dataset *dataset, uint32_t step, const struct sample *sample,
                  struct tree_stack *stack)
{
    bool is_new_step = stack->importance.cell_count == 0 || stack->latest_step != step;
    stack->latest_step = step;
    stack->importance.cell_count += is_new_step;
    for (size_t i = 0; i < dataset->types.count; i++) {
        enum value value = dataset->types.items[i].value;
        if (is_new_step && !dataset_is_running(dataset, value))
            stack->values[value] = 0;
        stack->values[value] += sample->values[value];
        float amount = (float)stack->values[value], peak = (float)dataset->peaks[value];
        if (amount > stack->importance.share * peak && peak > 0)
            stack->importance.share = amount / peak;
    }
}

static bool weigh_step(void *context, uint32_t step, const struct profile *profile)
{
    struct stack_tree *tree = context;
    if (!stack_tree_place(tree, step, profile))
        return false;
    for (size_t i = 0; i < profile->samples.count; i++)
        weigh(tree->dataset, step, &profile->samples.items[i],
              stack_tree_stack(tree, tree->stack_of_sample.items[i]));
    return true;
}

/* Ranks a profile that has one sample for each site. */
static bool rank_sites(const struct stack_tree *tree, struct ranking *ranking)
{
    struct profile all = dataset_empty_profile(tree->dataset);
    bool ok = array_extend_to(&all.samples, tree->frames->sites->table.count);
    for (size_t i = 0; ok && i < tree->stacks.count; i++) {
        const struct tree_stack *stack = stack_tree_stack(tree, i);
        all.samples.items[stack->site].stack = stack->key.stack;
        add_values(all.samples.items[stack->site].values, stack->values);
    }
    ok = ok && ranking_add(ranking, &all, NO_INDEX) && ranking_finish(ranking);
    profile_free(&all);
    return ok;
}

/* Gives perf samples the sites that `top` shows for them, where a function's lines are one. */
static bool merge_lines(struct stack_tree *tree)
{
    struct hottest_line {
        struct site key;
        uint32_t site;
    };
    struct sites *sites = tree->frames->sites;
    struct table hottest = TABLE_OF(struct hottest_line);
    struct ranking ranking;
    ranking_init(&ranking, sites, BY_SITE);
    bool ok = rank_sites(tree, &ranking);
    for (size_t i = 0; ok && i < ranking.rows.count; i++) {
        struct site function = site_without_line(*sites_at(sites, ranking.rows.items[i].key));
        struct hottest_line *line = table_intern(&hottest, &function, NULL);
        ok = line != NULL;
        if (ok)
            line->site = ranking.rows.items[i].key;
    }
    uint32_t *merged = allocate_zeroed(sites->table.count, sizeof *merged); /* by site */
    ok = ok && merged;
    for (uint32_t site = 0; ok && site < sites->table.count; site++) {
        struct site function = site_without_line(*sites_at(sites, site));
        const struct hottest_line *line = table_find(&hottest, &function);
        merged[site] = line ? line->site : site;
    }
    for (size_t i = 0; ok && i < tree->stacks.count; i++)
        stack_tree_stack(tree, i)->site = merged[stack_tree_stack(tree, i)->site];
    free(merged);
    ranking_free(&ranking);
    table_free(&hottest);
    return ok;
}

bool stack_tree_build(struct stack_tree *tree, const struct dataset *dataset,
                      struct frame_cache *caches, struct error *error)
{
    *tree = (struct stack_tree){.dataset = dataset,
                                .caches = caches,
                                .frames = caches,
                                .stacks = TABLE_OF(struct tree_stack)};
    return frame_tree_init(&tree->paths) &&
           (!dataset->compared || compared_sites_init(&tree->compared_sites, dataset->compared)) &&
           dataset_replay(dataset, weigh_step, tree, error) &&
           (!dataset_has_slices(dataset) || merge_lines(tree));
}
