#include "report/detail.h"

#include "report/folding.h"
#include "report/series.h"

struct detail {
    struct survey survey;
    struct folding folding;
    struct table nodes;     /* those that the page gets */
    index_array shown_node; /* by the survey's node: itself, or what it is folded into */
    struct series stacks;
    struct series sites;
};

static bool choose_nodes(struct detail *detail)
{
    for (uint32_t node = 0; node < detail->survey.nodes.count; node++) {
        struct survey_node_key key = survey_node(&detail->survey, node);
        bool is_below_fold = node > 0 && !folding_keeps_node(&detail->folding, key.parent);
        uint32_t shown = node > 0 ? detail->shown_node.items[key.parent] : NO_INDEX;
        key = (struct survey_node_key){
            shown, folding_keeps_node(&detail->folding, node) ? key.frame : FOLDED_FRAME};
        if ((!is_below_fold && !table_intern_index(&detail->nodes, &key, &shown, NULL)) ||
            !array_append(&detail->shown_node, shown))
            return false;
    }
    return true;
}

static bool choose_rows(struct detail *detail)
{
    for (size_t i = 0; i < detail->survey.stacks.count; i++) {
        const struct survey_stack *stack = survey_stack(&detail->survey, i);
        uint32_t site = folding_keeps_site(&detail->folding, stack->site) ? stack->site : NO_INDEX;
        struct series_row of_site = {0, site, stack->key.thread};
        struct series_row of_stack = {
            detail->shown_node.items[stack->node],
            folding_keeps_node(&detail->folding, stack->node) ? site : NO_INDEX, stack->key.thread};
        if (!series_place_stack(&detail->stacks, of_stack) ||
            !series_place_stack(&detail->sites, of_site))
            return false;
    }
    return true;
}

static bool add_step(void *context, uint32_t step, const struct profile *profile)
{
    struct detail *detail = context;
    bool ok = survey_place(&detail->survey, profile);
    for (size_t i = 0; ok && i < profile->samples.count; i++) {
        uint32_t stack = detail->survey.stack_of_sample.items[i];
        ok = series_add(&detail->stacks, stack, step, &profile->samples.items[i]) &&
             series_add(&detail->sites, stack, step, &profile->samples.items[i]);
    }
    return ok;
}

static bool write_nodes(const struct table *table, struct names *names, struct json *json)
{
    const struct survey_node_key *nodes = (const void *)table->records;
    json_begin_array(json, "parentGaps");
    for (uint32_t i = 0; i < table->count; i++)
        json_integer(json, NULL, i == 0 ? 0 : i - nodes[i].parent);
    json_end_array(json);
    bool ok = true;
    json_begin_array(json, "frames");
    for (size_t i = 0; ok && i < table->count; i++)
        ok = names_mention(&names->shown_frames, nodes[i].frame, json, NULL);
    json_end_array(json);
    return ok;
}

bool detail_write(const struct source *source, struct names *names, const struct table *kept_sites,
                  size_t *budget, struct json *json, struct error *error)
{
    struct detail detail = {.nodes = TABLE_OF(struct survey_node)};
    series_init(&detail.stacks);
    series_init(&detail.sites);
    json_begin_object(json, NULL);
    bool ok = survey_build(&detail.survey, source, names, error) &&
              folding_plan(&detail.folding, &detail.survey, kept_sites, *budget) &&
              choose_nodes(&detail) && choose_rows(&detail) &&
              source_replay(source, add_step, &detail, error) &&
              write_nodes(&detail.nodes, names, json) &&
              series_write(&detail.stacks, source, names, json, "stacks") &&
              series_write(&detail.sites, source, names, json, "sites");
    json_integer(json, "foldedBelowPpm", detail.folding.folds_any ? detail.folding.below_ppm : 0);
    json_end_object(json);
    *budget = detail.folding.numbers;
    survey_free(&detail.survey);
    folding_free(&detail.folding);
    table_free(&detail.nodes);
    free(detail.shown_node.items);
    series_free(&detail.stacks);
    series_free(&detail.sites);
    return ok;
}
