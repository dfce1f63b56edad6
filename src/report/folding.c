#include "report/folding.h"

static const uint32_t thresholds_ppm[] = {0,   1,   2,   5,    10,   20,   50,
                                          100, 200, 500, 1000, 2000, 5000, 10000};

/* What the sites that must be kept count as: enough for their main stacks to stay too. */
static const float least_kept_share = 0.02F;

enum {
    NUMBERS_OF_NODE = 2,
    NUMBERS_OF_ROW = 3,
    NUMBERS_OF_SITE = 20, /* with its text */
};

void folding_free(struct folding *folding)
{
    free(folding->nodes);
    table_free(&folding->sites);
    free(folding->site_of_stack.items);
}

/* A row has at most one cell a step. */
static uint32_t add_cells(const struct folding *folding, uint32_t count, uint32_t more)
{
    uint32_t most = folding->tree->dataset->step_count;
    return more < most - count ? count + more : most;
}

static void add(const struct folding *folding, struct importance *sum, struct importance part,
                float boost)
{
    sum->share += part.share * boost;
    sum->cell_count = add_cells(folding, sum->cell_count, part.cell_count);
}

static bool weigh_sites(struct folding *folding)
{
    const struct stack_tree *tree = folding->tree;
    for (size_t i = 0; i < tree->stacks.count; i++) {
        const struct tree_stack *stack = stack_tree_stack(tree, i);
        struct weighed_site *site = table_intern(&folding->sites, &stack->site, NULL);
        if (!site || !array_append(&folding->site_of_stack, table_index_of(&folding->sites, site)))
            return false;
        add(folding, &site->importance, stack->importance, 1);
        site->boost = 1;
    }
    for (size_t i = 0; i < tree->dataset->kept_sites.count; i++) {
        struct weighed_site *site =
            table_find(&folding->sites, &tree->dataset->kept_sites.items[i]);
        if (!site)
            continue;
        site->is_kept = true;
        if (site->importance.share > 0 && site->importance.share < least_kept_share)
            site->boost = least_kept_share / site->importance.share;
    }
    return true;
}

static void weigh_nodes(struct folding *folding)
{
    const struct stack_tree *tree = folding->tree;
    for (size_t i = 0; i < tree->stacks.count; i++) {
        const struct tree_stack *stack = stack_tree_stack(tree, i);
        const struct weighed_site *site =
            table_at(&folding->sites, folding->site_of_stack.items[i]);
        add(folding, &folding->nodes[stack->node], stack->importance, site->boost);
    }
    for (size_t node = tree->paths.nodes.count; node-- > 1;)
        add(folding, &folding->nodes[tree->paths.nodes.items[node].parent], folding->nodes[node],
            1);
}

static size_t numbers_of_row(const struct folding *folding, size_t cell_count)
{
    size_t numbers_of_cell = 1 + folding->tree->dataset->types.count;
    return cell_count == 0 ? 0 : NUMBERS_OF_ROW + cell_count * numbers_of_cell;
}

/* `folded_cells` has a zero for each node, and is left so. */
static void measure(struct folding *folding, uint32_t below_ppm, uint32_t *folded_cells)
{
    const struct stack_tree *tree = folding->tree;
    folding->below_ppm = below_ppm;
    size_t numbers = 0, folded_count = 0;
    for (uint32_t node = (uint32_t)tree->paths.nodes.count; node-- > 0;) {
        uint32_t parent = tree->paths.nodes.items[node].parent;
        if (folding_keeps_node(folding, node)) {
            numbers += NUMBERS_OF_NODE + numbers_of_row(folding, folded_cells[node]);
            folded_cells[node] = 0;
        } else if (folding_keeps_node(folding, parent)) {
            folded_cells[parent] =
                add_cells(folding, folded_cells[parent], folding->nodes[node].cell_count);
            folded_count++;
        }
    }
    for (size_t i = 0; i < tree->stacks.count; i++) {
        const struct tree_stack *stack = stack_tree_stack(tree, i);
        if (folding_keeps_node(folding, stack->node))
            numbers += numbers_of_row(folding, add_cells(folding, 0, stack->importance.cell_count));
    }
    for (size_t i = 0; i < folding->sites.count; i++) {
        const struct weighed_site *site = table_at(&folding->sites, i);
        if (folding_keeps_site(folding, site))
            numbers += NUMBERS_OF_SITE + numbers_of_row(folding, site->importance.cell_count);
        else
            folded_count++;
    }
    folding->numbers = numbers;
    folding->folds_any = folded_count > 0;
}

bool folding_plan(struct folding *folding, const struct stack_tree *tree, size_t budget)
{
    *folding = (struct folding){
        .tree = tree,
        .nodes = allocate_zeroed(tree->paths.nodes.count, sizeof *folding->nodes),
        .sites = TABLE_OF(struct weighed_site),
    };
    uint32_t *folded_cells = allocate_zeroed(tree->paths.nodes.count, sizeof *folded_cells);
    bool ok = folding->nodes && folded_cells && weigh_sites(folding);
    if (ok) {
        weigh_nodes(folding);
        size_t low = 0, high = COUNT_OF(thresholds_ppm) - 1;
        while (low < high) {
            size_t middle = (low + high) / 2;
            measure(folding, thresholds_ppm[middle], folded_cells);
            if (folding->numbers <= budget)
                high = middle;
            else
                low = middle + 1;
        }
        if (folding->below_ppm != thresholds_ppm[low])
            measure(folding, thresholds_ppm[low], folded_cells);
    }
    free(folded_cells);
    return ok;
}
