#include "report/folding.h"

static const uint32_t thresholds_ppm[] = {0,   1,   2,   5,    10,   20,   50,
                                          100, 200, 500, 1000, 2000, 5000, 10000};

/* What the sites that must be kept count as: enough for their main stacks to stay too. */
static const double least_kept_share = 0.02;

enum {
    NUMBERS_OF_NODE = 2,
    NUMBERS_OF_ROW = 3,
    NUMBERS_OF_SITE = 20, /* with its text */
};

struct weighed_site {
    uint32_t key;
    struct importance importance;
    double boost; /* what its stacks' shares are multiplied by */
};

void folding_free(struct folding *folding)
{
    free(folding->nodes);
    table_free(&folding->sites);
}

static bool is_kept(const struct folding *folding, double share)
{
    return share * 1e6 >= folding->below_ppm;
}

bool folding_keeps_node(const struct folding *folding, uint32_t node)
{
    return node == 0 || is_kept(folding, folding->nodes[node].share);
}

static bool keeps_site(const struct folding *folding, const struct weighed_site *site)
{
    return is_kept(folding, site->importance.share * site->boost);
}

bool folding_keeps_site(const struct folding *folding, uint32_t site)
{
    return keeps_site(folding, table_find(&folding->sites, &site));
}

static void add(struct importance *sum, struct importance part, double boost)
{
    sum->share += part.share * boost;
    sum->changes += part.changes;
}

static bool weigh_sites(struct folding *folding, const struct table *kept_sites)
{
    for (size_t i = 0; i < folding->survey->stacks.count; i++) {
        const struct survey_stack *stack = survey_stack(folding->survey, i);
        struct weighed_site *site = table_intern(&folding->sites, &stack->site, NULL);
        if (!site)
            return false;
        add(&site->importance, stack->importance, 1);
    }
    for (size_t i = 0; i < folding->sites.count; i++) {
        struct weighed_site *site = table_at(&folding->sites, i);
        double share = site->importance.share;
        bool is_boosted =
            share > 0 && share < least_kept_share &&
            table_find(kept_sites, &(struct source_site){folding->survey->source->heap, site->key});
        site->boost = is_boosted ? least_kept_share / share : 1;
    }
    return true;
}

static void weigh_nodes(struct folding *folding)
{
    const struct survey *survey = folding->survey;
    for (size_t i = 0; i < survey->stacks.count; i++) {
        const struct survey_stack *stack = survey_stack(survey, i);
        const struct weighed_site *site = table_find(&folding->sites, &stack->site);
        add(&folding->nodes[stack->node], stack->importance, site->boost);
    }
    for (size_t node = survey->nodes.count; node-- > 1;)
        add(&folding->nodes[survey_node(survey, node).parent], folding->nodes[node], 1);
}

/* A row has at most one cell a step. */
static size_t numbers_of_row(const struct source *source, uint64_t changes)
{
    size_t cells = changes < source->step_count ? (size_t)changes : source->step_count;
    return cells == 0 ? 0 : NUMBERS_OF_ROW + cells * (1 + source->types.count);
}

/* `folded_changes` has room for a number for each node. */
static void measure(struct folding *folding, uint64_t *folded_changes)
{
    const struct survey *survey = folding->survey;
    folding->numbers = 0;
    folding->folds_any = false;
    memset(folded_changes, 0, survey->nodes.count * sizeof *folded_changes);
    for (uint32_t node = (uint32_t)survey->nodes.count; node-- > 0;) {
        if (folding_keeps_node(folding, node)) {
            folding->numbers +=
                NUMBERS_OF_NODE + numbers_of_row(survey->source, folded_changes[node]);
        } else {
            folded_changes[survey_node(survey, node).parent] += folding->nodes[node].changes;
            folding->folds_any = true;
        }
    }
    for (size_t i = 0; i < survey->stacks.count; i++) {
        const struct survey_stack *stack = survey_stack(survey, i);
        if (folding_keeps_node(folding, stack->node))
            folding->numbers += numbers_of_row(survey->source, stack->importance.changes);
    }
    for (size_t i = 0; i < folding->sites.count; i++) {
        const struct weighed_site *site = table_at(&folding->sites, i);
        if (keeps_site(folding, site))
            folding->numbers +=
                NUMBERS_OF_SITE + numbers_of_row(survey->source, site->importance.changes);
        else
            folding->folds_any = true;
    }
}

bool folding_plan(struct folding *folding, const struct survey *survey,
                  const struct table *kept_sites, size_t budget)
{
    *folding = (struct folding){
        .survey = survey,
        .nodes = allocate_zeroed(survey->nodes.count, sizeof *folding->nodes),
        .sites = TABLE_OF(struct weighed_site),
    };
    uint64_t *folded_changes = allocate_zeroed(survey->nodes.count, sizeof *folded_changes);
    bool ok = folding->nodes && folded_changes && weigh_sites(folding, kept_sites);
    if (ok)
        weigh_nodes(folding);
    for (size_t i = 0; ok && i < COUNT_OF(thresholds_ppm); i++) {
        folding->below_ppm = thresholds_ppm[i];
        measure(folding, folded_changes);
        if (folding->numbers <= budget)
            break;
    }
    free(folded_changes);
    return ok;
}
