#include "report/survey.h"

#include "analysis/ranking.h"

void survey_free(struct survey *survey)
{
    table_free(&survey->nodes);
    table_free(&survey->stacks);
    free(survey->stack_of_sample.items);
    free(survey->site_of_sample.items);
    free(survey->node_of_java_node.items);
}

static bool descend(struct survey *survey, uint32_t frame, uint32_t *node)
{
    return table_intern_index(&survey->nodes, &(struct survey_node_key){*node, frame}, node, NULL);
}

/* Unnamed frames of one library in a row would all look the same, so they are one. */
static bool descend_location(struct survey *survey, uint32_t location, uint32_t *node)
{
    const struct dictionary *dictionary = &survey->names->sites->trace->dictionary;
    for (uint32_t line = dictionary->locations.items[location].line_count; line-- > 0;) {
        uint32_t frame;
        if (!names_frame_of_line(survey->names, location, line, &frame))
            return false;
        const struct report_frame *row = table_at(&survey->names->frames, frame);
        if ((row->flags & FRAME_UNNAMED) && survey_node(survey, *node).frame == frame)
            continue;
        if (!descend(survey, frame, node))
            return false;
    }
    return true;
}

static bool descend_stack(struct survey *survey, struct survey_stack_key key, uint32_t *node)
{
    struct names *names = survey->names;
    const struct trace *trace = names->sites->trace;
    uint32_t frame;
    bool ok =
        key.thread == NO_INDEX ||
        (names_frame_of_process(names, trace->threads.items[key.thread].row.process, &frame) &&
         descend(survey, frame, node) && names_frame_of_thread(names, key.thread, &frame) &&
         descend(survey, frame, node));
    struct stack stack = trace->stacks.items[key.stack];
    for (size_t i = 0; ok && i < stack.depth; i++)
        ok = descend_location(survey, stack.locations[i], node);
    return ok;
}

static bool place_java_nodes(struct survey *survey, const struct profile *profile)
{
    index_array *nodes = &survey->node_of_java_node;
    nodes->count = 0;
    for (size_t i = 0; i < profile->nodes.count; i++) {
        struct stack_node java = profile->nodes.items[i];
        uint32_t node = java.parent == NO_INDEX ? 0 : nodes->items[java.parent];
        if (!descend_location(survey, java.location, &node) || !array_append(nodes, node))
            return false;
    }
    return true;
}

bool survey_place(struct survey *survey, const struct profile *profile)
{
    enum t2p_kind kind = survey->source->kind;
    survey->stack_of_sample.count = 0;
    if (!place_java_nodes(survey, profile) ||
        !sites_of_samples(survey->names->sites, profile, &survey->site_of_sample))
        return false;
    for (size_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct survey_stack_key key = {kind == T2P_KIND_JAVA_HEAP
                                           ? survey->node_of_java_node.items[sample->stack]
                                           : sample->stack,
                                       kind == T2P_KIND_PERF ? sample->thread : NO_INDEX};
        uint32_t index;
        bool added;
        if (!table_intern_index(&survey->stacks, &key, &index, &added) ||
            !array_append(&survey->stack_of_sample, index))
            return false;
        if (!added)
            continue;
        struct survey_stack *stack = survey_stack(survey, index);
        stack->site = survey->site_of_sample.items[i];
        if (kind == T2P_KIND_JAVA_HEAP)
            stack->node = key.stack;
        else if (!descend_stack(survey, key, &stack->node))
            return false;
    }
    return true;
}

static void weigh(const struct source *source, const struct sample *sample,
                  struct survey_stack *stack)
{
    stack->importance.changes++;
    for (enum value value = 0; value < VALUE_COUNT; value++) {
        if (source->peaks[value] == 0)
            continue;
        stack->values[value] =
            (source_is_running(source, value) ? stack->values[value] : 0) + sample->values[value];
        double share = (double)stack->values[value] / (double)source->peaks[value];
        if (share > stack->importance.share)
            stack->importance.share = share;
    }
}

static bool weigh_step(void *context, uint32_t step, const struct profile *profile)
{
    (void)step;
    struct survey *survey = context;
    if (!survey_place(survey, profile))
        return false;
    for (size_t i = 0; i < profile->samples.count; i++)
        weigh(survey->source, &profile->samples.items[i],
              survey_stack(survey, survey->stack_of_sample.items[i]));
    return true;
}

static bool rank_stacks(const struct survey *survey, struct ranking *ranking)
{
    struct profile all = source_empty_profile(survey->source);
    bool ok = true;
    for (size_t i = 0; ok && i < survey->stacks.count; i++) {
        const struct survey_stack *stack = survey_stack(survey, i);
        struct sample sample = {
            stack->key.stack, stack->key.thread, {[VALUE_SAMPLES] = stack->values[VALUE_SAMPLES]}};
        ok = array_append(&all.samples, sample);
    }
    ok = ok && ranking_add(ranking, &all, NO_INDEX) && ranking_finish(ranking);
    profile_free(&all);
    return ok;
}

/* Gives perf samples the sites that `top` shows for them, where a function's lines are one. */
static bool merge_lines(struct survey *survey)
{
    struct hottest_line {
        struct site key;
        uint32_t site;
    };
    struct sites *sites = survey->names->sites;
    struct table hottest = TABLE_OF(struct hottest_line);
    struct ranking ranking;
    ranking_init(&ranking, sites, BY_SITE);
    bool ok = rank_stacks(survey, &ranking);
    for (size_t i = 0; ok && i < ranking.rows.count; i++) {
        struct site function = site_without_line(*sites_at(sites, ranking.rows.items[i].key));
        struct hottest_line *line = table_intern(&hottest, &function, NULL);
        ok = line != NULL;
        if (ok)
            line->site = ranking.rows.items[i].key;
    }
    for (size_t i = 0; ok && i < survey->stacks.count; i++) {
        struct survey_stack *stack = survey_stack(survey, i);
        struct site function = site_without_line(*sites_at(sites, stack->site));
        stack->site = ((const struct hottest_line *)table_find(&hottest, &function))->site;
    }
    ranking_free(&ranking);
    table_free(&hottest);
    return ok;
}

bool survey_build(struct survey *survey, const struct source *source, struct names *names,
                  struct error *error)
{
    *survey = (struct survey){.source = source,
                              .names = names,
                              .nodes = TABLE_OF(struct survey_node),
                              .stacks = TABLE_OF(struct survey_stack)};
    uint32_t root = NO_INDEX;
    return descend(survey, FOLDED_FRAME, &root) &&
           source_replay(source, weigh_step, survey, error) &&
           (source->kind != T2P_KIND_PERF || merge_lines(survey));
}
