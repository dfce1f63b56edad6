#include "analysis/tree_rows.h"

static int64_t weight_at(const struct tree *tree, uint32_t node)
{
    return tree->nodes.items[node].amounts.weight;
}

/* No node has more than about 100 heavy children, so each is put in its place by a walk. */
static void link_heavy_nodes(struct tree *tree)
{
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        if (weight_at(tree, node) < tree_least_weight(tree))
            continue;
        uint32_t *link = &tree->nodes.items[tree->nodes.items[node].parent].first_child;
        while (*link != 0 && weight_at(tree, *link) >= weight_at(tree, node))
            link = &tree->nodes.items[*link].next_sibling;
        tree->nodes.items[node].next_sibling = *link;
        *link = node;
    }
}

struct pruning {
    int64_t least_weight;
    bool shortens_chains;
};

static bool is_kept(const struct tree *tree, struct pruning pruning, uint32_t node)
{
    return node != 0 && weight_at(tree, node) >= pruning.least_weight;
}

/* Whether the node has one branch, with nine tenths of the weight at the chain's head. */
static bool passes_on(const struct tree *tree, struct pruning pruning, uint32_t head, uint32_t node)
{
    uint32_t child = tree->nodes.items[node].first_child;
    return is_kept(tree, pruning, child) &&
           !is_kept(tree, pruning, tree->nodes.items[child].next_sibling) &&
           weight_at(tree, child) >= weight_at(tree, head) - weight_at(tree, head) / 10;
}

static bool add_row(struct tree *tree, uint32_t node, struct tree_row row)
{
    row.names = tree->paths.labels.items[tree->nodes.items[node].label];
    memcpy(row.values, tree->nodes.items[node].amounts.values, sizeof row.values);
    return array_append(&tree->rows, row);
}

struct visit {
    uint32_t node;
    uint32_t depth;
};

/* Adds the chain that starts at the visit's node, and moves the visit to its end. */
static bool add_chain(struct tree *tree, struct pruning pruning, struct visit *visit)
{
    uint32_t head = visit->node, left_out = 0;
    bool ok = add_row(tree, head, (struct tree_row){.depth = visit->depth});
    while (ok && passes_on(tree, pruning, head, visit->node)) {
        visit->node = tree->nodes.items[visit->node].first_child;
        if (pruning.shortens_chains && passes_on(tree, pruning, head, visit->node))
            left_out++;
        else
            ok = add_row(tree, visit->node,
                         (struct tree_row){.depth = ++visit->depth,
                                           .frames_left_out = left_out,
                                           .continues_parent = true});
    }
    return ok;
}

static bool make_rows(struct tree *tree, struct pruning pruning)
{
    ARRAY(struct visit) waiting = {0};
    tree->rows.count = 0;
    bool ok = array_append(&waiting, (struct visit){tree->nodes.items[0].first_child, 0});
    while (ok && waiting.count > 0) {
        struct visit visit = waiting.items[--waiting.count];
        if (!is_kept(tree, pruning, visit.node))
            continue;
        ok = array_append(&waiting, (struct visit){tree->nodes.items[visit.node].next_sibling,
                                                   visit.depth}) &&
             add_chain(tree, pruning, &visit) &&
             array_append(&waiting, (struct visit){tree->nodes.items[visit.node].first_child,
                                                   visit.depth + 1});
    }
    free(waiting.items);
    return ok;
}

bool tree_rows_make(struct tree *tree, size_t most_rows)
{
    link_heavy_nodes(tree);
    struct pruning pruning = {.least_weight = tree_least_weight(tree)};
    bool ok = make_rows(tree, pruning);
    int64_t heaviest = weight_at(tree, tree->nodes.items[0].first_child);
    for (pruning.shortens_chains = true; ok && tree->rows.count > most_rows;) {
        ok = make_rows(tree, pruning);
        int64_t step = pruning.least_weight / 8 + 1;
        if (step > heaviest - pruning.least_weight)
            break;
        pruning.least_weight += step;
    }
    if (tree->rows.count > most_rows)
        tree->rows.count = most_rows;
    return ok;
}
