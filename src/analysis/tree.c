#include "analysis/tree.h"

#include "analysis/tree_rows.h"

struct tree_stack {
    struct stack left; /* what is below the node that it has come to */
    uint32_t branch;   /* that of the first frame of that */
    int64_t values[VALUE_COUNT];
};

void tree_init(struct tree *tree, struct sites *sites)
{
    *tree = (struct tree){.sites = sites};
}

void tree_free(struct tree *tree)
{
    free(tree->rows.items);
    free(tree->stacks.items);
    free(tree->nodes.items);
}

/* A Java heap is a tree already. */
static bool add_java_nodes(struct tree *tree, const struct profile *profile)
{
    const struct dictionary *dictionary = profile->dictionary;
    size_t first = tree->nodes.count;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct stack_node given = profile->nodes.items[i];
        const struct line *line =
            dictionary_lines(dictionary, &dictionary->locations.items[given.location]);
        struct site names = {.function = dictionary_function(dictionary, line->function)->key.name};
        struct tree_node node = {.parent =
                                     given.parent == NO_INDEX ? 0 : (uint32_t)first + given.parent};
        add_values(node.values, profile->samples.items[i].values);
        if (!table_intern_index(&tree->sites->table, &names, &node.site, NULL) ||
            !array_append(&tree->nodes, node))
            return false;
    }
    for (size_t i = tree->nodes.count; i-- > first;)
        add_values(tree->nodes.items[tree->nodes.items[i].parent].values,
                   tree->nodes.items[i].values);
    return true;
}

bool tree_add(struct tree *tree, const struct profile *profile)
{
    tree->ranked = ranked_value(profile);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const int64_t *values = profile->samples.items[i].values;
        add_values(tree->totals, values);
        tree->whole_weight += values[tree->ranked] > 0 ? values[tree->ranked] : 0;
    }
    if (!array_extend_to(&tree->nodes, 1))
        return false;
    if (profile->nodes.count > 0)
        return add_java_nodes(tree, profile);
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct tree_stack stack = {.left = profile->trace->stacks.items[sample->stack]};
        if (profile->types.kind != T2P_KIND_PERF)
            stack.left = roles_trim(&tree->sites->roles, stack.left);
        add_values(stack.values, sample->values);
        if (!array_append(&tree->stacks, stack))
            return false;
    }
    return true;
}

struct branch {
    uint32_t key; /* a site */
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

/* Moves past the frames of `site`, since recursion and a run of unnamed frames make one node.
 * Unless the stack ends there, it gets its next branch. */
static bool descend(struct grower *grower, struct tree_stack *stack, uint32_t site)
{
    struct sites *sites = grower->tree->sites;
    for (; stack->left.depth > 0; stack->left.depth--, stack->left.locations++) {
        uint32_t location = stack->left.locations[0], next;
        if (!sites_of_function(sites, location, roles_naming_line(&sites->roles, location), &next))
            return false;
        if (next != site)
            return table_intern_index(&grower->branches, &next, &stack->branch, NULL);
    }
    return true;
}

static bool count_in_branch(struct grower *grower, uint32_t parent, const struct tree_stack *stack)
{
    struct tree *tree = grower->tree;
    struct branch *branch = branch_of(grower, stack);
    if (branch->weight < tree_least_weight(tree))
        return true;
    if (branch->node == 0) {
        branch->node = (uint32_t)tree->nodes.count;
        if (!array_append(&tree->nodes, (struct tree_node){.site = branch->key, .parent = parent}))
            return false;
    }
    tree->nodes.items[branch->node].stack_count++;
    add_values(tree->nodes.items[branch->node].values, stack->values);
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
        if (!descend(grower, stack, above.site))
            return false;
        if (stack->left.depth > 0) {
            branch_of(grower, stack)->weight += stack->values[tree->ranked];
            dealt[count++] = grower->order.items[above.first_stack + i];
        }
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
    tree->nodes.items[0] = (struct tree_node){.site = NO_INDEX, .stack_count = tree->stacks.count};
    for (uint32_t node = 0; ok && node < tree->nodes.count; node++)
        ok = branch_out(&grower, node);
    table_free(&grower.branches);
    free(grower.order.items);
    free(grower.dealt.items);
    return ok;
}

bool tree_finish(struct tree *tree, size_t most_rows)
{
    return (tree->stacks.count == 0 || grow(tree)) && tree_rows_make(tree, most_rows);
}
