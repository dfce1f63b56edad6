#include "report/stack_tree.h"

#include "analysis/ranking.h"

struct branch {
    struct frame_node key;
    uint32_t child;
};

void stack_tree_free(struct stack_tree *tree)
{
    compared_sites_free(&tree->compared_sites);
    free(tree->nodes.items);
    table_free(&tree->branches);
    table_free(&tree->stacks);
    free(tree->thread_nodes.items);
    free(tree->stack_of_sample.items);
    free(tree->keys.items);
    free(tree->site_of_sample.items);
    free(tree->node_of_java_node.items);
}

static bool take_branch(struct stack_tree *tree, struct frame_node wanted, uint32_t *node)
{
    bool is_new;
    struct branch *branch = table_intern(&tree->branches, &wanted, &is_new);
    if (!branch)
        return false;
    if (is_new)
        branch->child = (uint32_t)tree->nodes.count;
    *node = branch->child;
    return !is_new || array_append(&tree->nodes, wanted);
}

static inline bool descend(struct stack_tree *tree, uint32_t frame, uint32_t *node)
{
    struct frame_node wanted = {*node, frame};
    uint32_t next = ++*node;
    if (next == tree->nodes.count)
        return array_append(&tree->nodes, wanted);
    return (tree->nodes.items[next].parent == wanted.parent &&
            tree->nodes.items[next].frame == frame) ||
           take_branch(tree, wanted, node);
}

/* Unnamed frames of one library in a row would all look the same, so they are one. */
static bool descend_lines(struct stack_tree *tree, uint32_t location, uint32_t *node)
{
    struct frame_cache *cache = tree->frames;
    const struct dictionary *dictionary = &cache->sites->trace->dictionary;
    for (uint32_t line = dictionary->locations.items[location].line_count; line-- > 0;) {
        uint32_t frame;
        if (!frame_of_line(cache, location, line, &frame))
            return false;
        bool repeats = tree->nodes.items[*node].frame == frame &&
                       (frames_at(cache->frames, frame)->key.flags & FRAME_UNNAMED);
        if (!repeats && !descend(tree, frame, node))
            return false;
    }
    return true;
}

static inline bool descend_location(struct stack_tree *tree, uint32_t location, uint32_t *node)
{
    uint32_t frame = tree->frames->of_location[location];
    return frame != 0 ? descend(tree, frame, node) : descend_lines(tree, location, node);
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
            (of_process != NO_INDEX && !descend(tree, of_process, node)) ||
            (of_thread != NO_INDEX && !descend(tree, of_thread, node)))
            return false;
        *known = *node + 1;
    }
    *node = *known - 1;
    return true;
}

static bool descend_stack(struct stack_tree *tree, struct tree_stack_key key, uint32_t *node)
{
    bool ok = key.thread == NO_INDEX || descend_thread(tree, key.thread, node);
    struct stack stack = tree->frames->sites->trace->stacks.items[key.stack];
    for (size_t i = 0; ok && i < stack.depth; i++)
        ok = descend_location(tree, stack.locations[i], node);
    return ok;
}

static bool place_java_nodes(struct stack_tree *tree, const struct profile *profile)
{
    index_array *nodes = &tree->node_of_java_node;
    nodes->count = 0;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct stack_node java = profile->nodes.items[i];
        uint32_t node = java.parent == NO_INDEX ? 0 : nodes->items[java.parent];
        if (!descend_location(tree, java.location, &node) || !array_append(nodes, node))
            return false;
    }
    return sites_of_samples(tree->frames->sites, profile, &tree->site_of_sample);
}

static bool add_stack(struct stack_tree *tree, struct tree_stack *stack, size_t sample)
{
    struct sites *sites = tree->frames->sites;
    stack->latest_step = NO_INDEX;
    if (tree->dataset->types.kind == T2P_KIND_JAVA_HEAP) {
        stack->node = stack->key.stack;
        stack->site = tree->site_of_sample.items[sample];
    } else if (!descend_stack(tree, stack->key, &stack->node) ||
               !sites_of_callstack(sites, stack->key.stack, &stack->site)) {
        return false;
    }
    return !tree->dataset->compared ||
           compared_sites_match(&tree->compared_sites, stack->key.side, sites, &stack->site);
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
    size_t count = profile->samples.count, next_new = tree->stacks.count;
    if ((is_java && !place_java_nodes(tree, profile)) || !array_extend_to(&tree->keys, count) ||
        !array_extend_to(&tree->stack_of_sample, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        tree->keys.items[i] = (struct tree_stack_key){
            is_java ? tree->node_of_java_node.items[sample->stack] : sample->stack,
            dataset_has_slices(tree->dataset) ? sample->thread : NO_INDEX, side};
    }
    bool ok = table_intern_all(&tree->stacks, tree->keys.items, count, tree->stack_of_sample.items);
    for (size_t i = 0; ok && i < count && next_new < tree->stacks.count; i++) {
        if (tree->stack_of_sample.items[i] == next_new)
            ok = add_stack(tree, stack_tree_stack(tree, next_new++), i);
    }
    return ok;
}

static void weigh(const struct dataset *dataset, uint32_t step, const struct sample *sample,
                  struct tree_stack *stack)
{
    bool is_new_step = stack->latest_step != step;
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
    for (size_t i = 0; ok && i < tree->stacks.count; i++) {
        struct tree_stack *stack = stack_tree_stack(tree, i);
        struct site function = site_without_line(*sites_at(sites, stack->site));
        const struct hottest_line *line = table_find(&hottest, &function);
        stack->site = line ? line->site : stack->site;
    }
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
                                .branches = TABLE_OF(struct branch),
                                .stacks = TABLE_OF(struct tree_stack)};
    return array_append(&tree->nodes, (struct frame_node){NO_INDEX, FOLDED_FRAME}) &&
           (!dataset->compared || compared_sites_init(&tree->compared_sites, dataset->compared)) &&
           dataset_replay(dataset, weigh_step, tree, error) &&
           (!dataset_has_slices(dataset) || merge_lines(tree));
}
