#include "analysis/tree.h"

#include "analysis/tree_rows.h"

enum {
    MOST_HOLDERS = 256 /* that a tree of callers shows above a Java class */
};

struct tree_stack {
    struct span left; /* the labels below the node that it has come to, possibly unaligned */
    uint32_t branch;  /* that of the first of those */
    struct tree_amounts amounts;
};

struct java_node_key {
    uint32_t parent;
    uint32_t label;
};

void tree_init(struct tree *tree, struct tree_shape shape)
{
    *tree = (struct tree){.paths.shape = shape, .java_nodes = TABLE_OF_KEYS(struct java_node_key)};
}

static void free_all_but_rows(struct tree *tree)
{
    tree_paths_free(&tree->paths);
    string_pool_free(&tree->distinct_paths);
    table_free(&tree->java_nodes);
    free(tree->stacks.items);
    free(tree->nodes.items);
    *tree = (struct tree){.rows = tree->rows, .has_stacks = tree->has_stacks};
}

void tree_free(struct tree *tree)
{
    free_all_but_rows(tree);
    free(tree->rows.items);
}

static bool add_stack(struct tree *tree, enum side side, struct stack stack, const int64_t *values)
{
    if (!tree_paths_make(&tree->paths, side, stack))
        return false;
    const index_array *path = &tree->paths.path;
    if (path->count == 0)
        return true;
    uint32_t index =
        string_pool_intern(&tree->distinct_paths, (struct span){(const uint8_t *)path->items,
                                                                path->count * sizeof *path->items});
    if (index == NO_INDEX || !array_extend_to(&tree->stacks, (size_t)index + 1))
        return false;
    tree->stacks.items[index].left = string_pool_span(&tree->distinct_paths, index);
    add_values(tree->stacks.items[index].amounts.values[side], values);
    return true;
}

/* A Java heap is a tree already, with one sample for each node. */
static bool add_java_nodes(struct tree *tree, enum side side, const struct profile *profile)
{
    uint32_t *places = allocate_zeroed(profile->nodes.count, sizeof *places);
    bool ok = places != NULL;
    for (size_t i = 0; ok && i < profile->nodes.count; i++) {
        struct stack_node given = profile->nodes.items[i];
        struct java_node_key key = {.parent = given.parent == NO_INDEX ? 0 : places[given.parent]};
        ok = tree_paths_label(&tree->paths, side, given.location, &key.label);
        places[i] = key.parent;
        if (ok && key.label != NO_INDEX) {
            bool is_new;
            ok = table_intern_index(&tree->java_nodes, &key, &places[i], &is_new) &&
                 (!is_new || array_append(&tree->nodes, (struct tree_node){.label = key.label,
                                                                           .parent = key.parent}));
            places[i]++;
        }
        if (ok)
            add_values(tree->nodes.items[places[i]].amounts.values[side],
                       profile->samples.items[i].values);
    }
    free(places);
    return ok;
}

/* Each object counts for the nearest class above it that matches. */
static bool add_java_holders(struct tree *tree, enum side side, const struct profile *profile)
{
    int64_t(*sums)[VALUE_COUNT] = allocate_zeroed(profile->nodes.count, sizeof *sums);
    const struct stack_node *nodes = profile->nodes.items;
    bool ok = sums != NULL;
    for (size_t i = profile->nodes.count; ok && i-- > 0;) {
        add_values(sums[i], profile->samples.items[i].values);
        if (tree_paths_match(&tree->paths, side, nodes[i].location)) {
            uint32_t holders[MOST_HOLDERS];
            size_t first = MOST_HOLDERS;
            for (uint32_t node = (uint32_t)i; node != NO_INDEX && first > 0;
                 node = nodes[node].parent)
                holders[--first] = nodes[node].location;
            ok = add_stack(tree, side, (struct stack){holders + first, MOST_HOLDERS - first},
                           sums[i]);
        } else if (nodes[i].parent != NO_INDEX) {
            add_values(sums[nodes[i].parent], sums[i]);
        }
    }
    free(sums);
    return ok;
}

bool tree_add(struct tree *tree, enum side side, struct sites *sites, const struct profile *profile)
{
    if (!tree_paths_use(&tree->paths, side, sites) || !array_extend_to(&tree->nodes, 1))
        return false;
    bool goes_up = tree->paths.shape.callers != NULL;
    if (profile->nodes.count > 0)
        return (goes_up ? add_java_holders : add_java_nodes)(tree, side, profile);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct stack stack = profile->trace->stacks.items[sample->stack];
        if (profile->types.kind != T2P_KIND_PERF && !goes_up)
            stack = roles_trim(&sites->roles, stack);
        if (!add_stack(tree, side, stack, sample->values))
            return false;
    }
    return true;
}

/* Weights stop at the limit, since those of two traces could overflow. */
static void add_weight(int64_t *sum, int64_t weight)
{
    *sum = change_between(-weight, *sum);
}

static void add_amounts(struct tree_amounts *sum, const struct tree_amounts *amounts)
{
    add_weight(&sum->weight, amounts->weight);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        add_values(sum->values[side], amounts->values[side]);
}

/* In a plain tree, a stack that freed more than it took is no part of the whole. */
static void weigh(struct tree *tree, struct tree_amounts *own, enum value ranked,
                  const double *scales)
{
    int64_t before =
        scales ? scaled(own->values[BEFORE][ranked], scales[ranked]) : own->values[BEFORE][ranked];
    own->weight = change_between(before, own->values[AFTER][ranked]);
    if (tree->paths.shape.is_difference && own->weight < 0)
        own->weight = -own->weight;
    add_weight(&tree->whole_weight, own->weight > 0 ? own->weight : 0);
}

struct branch {
    uint32_t key; /* a label */
    int64_t weight;
    uint32_t node; /* 0 until it has one */
};

/* Only heavy nodes are ever made: the stacks of each are dealt out among its heavy branches. */
struct grower {
    struct tree *tree;
    struct table branches; /* between nodes, they hold only their keys */
    index_array order;     /* of the stacks, so that a node's are side by side */
    index_array dealt;
};

static struct branch *branch_of(const struct grower *grower, const struct tree_stack *stack)
{
    return table_at(&grower->branches, stack->branch);
}

/* Moves to the stack's next label, and gives it that branch. */
static bool descend(struct grower *grower, struct tree_stack *stack)
{
    uint32_t label;
    memcpy(&label, stack->left.data, sizeof label);
    stack->left = span_after(stack->left, sizeof label);
    return table_intern_index(&grower->branches, &label, &stack->branch, NULL);
}

static bool count_in_branch(struct grower *grower, uint32_t parent, const struct tree_stack *stack)
{
    struct tree *tree = grower->tree;
    struct branch *branch = branch_of(grower, stack);
    if (branch->weight < tree_least_weight(tree))
        return true;
    if (branch->node == 0) {
        branch->node = (uint32_t)tree->nodes.count;
        if (!array_append(&tree->nodes, (struct tree_node){.label = branch->key, .parent = parent}))
            return false;
    }
    tree->nodes.items[branch->node].stack_count++;
    add_amounts(&tree->nodes.items[branch->node].amounts, &stack->amounts);
    return true;
}

static bool branch_out(struct grower *grower, uint32_t parent)
{
    struct tree *tree = grower->tree;
    const struct tree_node above = tree->nodes.items[parent];
    size_t first_child = tree->nodes.count, count = 0;
    uint32_t *dealt = grower->dealt.items;
    for (size_t i = 0; i < above.stack_count; i++) {
        struct tree_stack *stack = &tree->stacks.items[grower->order.items[above.first_stack + i]];
        if (stack->left.size == 0)
            continue;
        if (!descend(grower, stack))
            return false;
        add_weight(&branch_of(grower, stack)->weight, stack->amounts.weight);
        dealt[count++] = grower->order.items[above.first_stack + i];
    }
    for (size_t i = 0; i < count; i++) {
        if (!count_in_branch(grower, parent, &tree->stacks.items[dealt[i]]))
            return false;
    }
    for (size_t child = first_child, end = above.first_stack; child < tree->nodes.count; child++)
        tree->nodes.items[child].first_stack = end += tree->nodes.items[child].stack_count;
    for (size_t i = count; i-- > 0;) {
        struct branch *branch = branch_of(grower, &tree->stacks.items[dealt[i]]);
        if (branch->node != 0)
            grower->order.items[--tree->nodes.items[branch->node].first_stack] = dealt[i];
    }
    for (size_t i = 0; i < count; i++) {
        struct branch *branch = branch_of(grower, &tree->stacks.items[dealt[i]]);
        *branch = (struct branch){.key = branch->key};
    }
    return true;
}

static bool grow(struct tree *tree)
{
    struct grower grower = {.tree = tree, .branches = TABLE_OF(struct branch)};
    bool ok = array_extend_to(&grower.order, tree->stacks.count) &&
              array_extend_to(&grower.dealt, tree->stacks.count);
    for (uint32_t i = 0; ok && i < tree->stacks.count; i++)
        grower.order.items[i] = i;
    tree->nodes.items[0] = (struct tree_node){.label = NO_INDEX, .stack_count = tree->stacks.count};
    for (uint32_t node = 0; ok && node < tree->nodes.count; node++)
        ok = branch_out(&grower, node);
    table_free(&grower.branches);
    free(grower.order.items);
    free(grower.dealt.items);
    return ok;
}

bool tree_finish(struct tree *tree, enum value ranked, const double *scales, size_t most_rows)
{
    tree->has_stacks = tree->stacks.count > 0 || tree->nodes.count > 1;
    for (size_t i = 0; i < tree->stacks.count; i++)
        weigh(tree, &tree->stacks.items[i].amounts, ranked, scales);
    for (size_t i = 1; i < tree->nodes.count; i++)
        weigh(tree, &tree->nodes.items[i].amounts, ranked, scales);
    for (size_t i = tree->nodes.count; i-- > 1;)
        add_amounts(&tree->nodes.items[tree->nodes.items[i].parent].amounts,
                    &tree->nodes.items[i].amounts);
    bool ok = !tree->has_stacks ||
              ((tree->stacks.count == 0 || grow(tree)) && tree_rows_make(tree, most_rows));
    for (size_t i = 0; scales && i < tree->rows.count; i++)
        scale_values(tree->rows.items[i].values[BEFORE], scales);
    free_all_but_rows(tree);
    return ok;
}
