#include "report/folding.h"

static const uint32_t thresholds_ppm[] = {0,   1,   2,   5,    10,   20,   50,
                                          100, 200, 500, 1000, 2000, 5000, 10000};

/* What the sites that must be kept count as: enough for their main stacks to stay too. */
static const float least_kept_share = 0.02F;

enum {
    LEVEL_COUNT = COUNT_OF(thresholds_ppm),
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

/* A node that some threshold folds while it keeps its parent. */
struct cut {
    uint32_t parent;
    uint32_t cell_count;
    uint8_t first_level, end_level; /* of those thresholds */
};

/* What the thresholds would do to the nodes. Most nodes share their parent's fate, so this is far
 * smaller than the tree. */
struct outline {
    size_t kept_nodes[LEVEL_COUNT];
    ARRAY(struct cut) cuts;
    uint32_t *folded_cells; /* by node; all 0 between uses */
};

/* How many of the thresholds keep it. */
static uint8_t level_of(float share)
{
    uint8_t level = 0;
    for (size_t i = 0; i < LEVEL_COUNT; i++)
        level += share_reaches(share, thresholds_ppm[i]);
    return level;
}

static bool outline_nodes(struct outline *outline, const struct folding *folding)
{
    const struct frame_tree *paths = &folding->tree->paths;
    uint8_t *levels = allocate_zeroed(paths->nodes.count, sizeof *levels);
    size_t counts[LEVEL_COUNT + 1] = {[LEVEL_COUNT] = 1};
    bool ok = levels != NULL;
    if (ok)
        levels[0] = LEVEL_COUNT;
    for (size_t node = 1; ok && node < paths->nodes.count; node++) {
        uint32_t parent = paths->nodes.items[node].parent;
        struct importance own = folding->nodes[node];
        bool is_like_last = node > 1 && own.share == folding->nodes[node - 1].share;
        levels[node] = is_like_last ? levels[node - 1] : level_of(own.share);
        counts[levels[node]]++;
        if (levels[node] < levels[parent])
            ok = array_append(&outline->cuts,
                              (struct cut){parent, own.cell_count, levels[node], levels[parent]});
    }
    for (size_t level = LEVEL_COUNT, kept = 0; level-- > 0;)
        outline->kept_nodes[level] = kept += counts[level + 1];
    free(levels);
    outline->folded_cells = allocate_zeroed(paths->nodes.count, sizeof *outline->folded_cells);
    return ok && outline->folded_cells;
}

static void measure(struct folding *folding, const struct outline *outline, size_t level)
{
    const struct stack_tree *tree = folding->tree;
    folding->below_ppm = thresholds_ppm[level];
    size_t numbers = NUMBERS_OF_NODE * outline->kept_nodes[level];
    size_t folded_count = tree->paths.nodes.count - outline->kept_nodes[level];
    for (size_t i = 0; i < outline->cuts.count; i++) {
        const struct cut *cut = &outline->cuts.items[i];
        uint32_t *cells = &outline->folded_cells[cut->parent];
        if (level >= cut->first_level && level < cut->end_level)
            *cells = add_cells(folding, *cells, cut->cell_count);
    }
    for (size_t i = 0; i < outline->cuts.count; i++) {
        const struct cut *cut = &outline->cuts.items[i];
        if (level >= cut->first_level && level < cut->end_level) {
            numbers += numbers_of_row(folding, outline->folded_cells[cut->parent]);
            outline->folded_cells[cut->parent] = 0;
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
    struct outline outline = {0};
    bool ok = folding->nodes && weigh_sites(folding);
    if (ok)
        weigh_nodes(folding);
    ok = ok && outline_nodes(&outline, folding);
    size_t low = 0, high = LEVEL_COUNT - 1;
    while (ok && low < high) {
        size_t middle = (low + high) / 2;
        measure(folding, &outline, middle);
        if (folding->numbers <= budget)
            high = middle;
        else
            low = middle + 1;
    }
    if (ok && folding->below_ppm != thresholds_ppm[low])
        measure(folding, &outline, low);
    free(outline.cuts.items);
    free(outline.folded_cells);
    return ok;
}
