#include "analysis/top.h"

#include "analysis/titles.h"
#include "profile/builder.h"

bool top_prepare(struct request *request, struct error *error)
{
    if (request->sorts_by_total && request->is_tree)
        return fail(error, T2P_ERROR_USAGE,
                    "a tree is always in the order of its totals; leave out --sort");
    if (request->sorts_by_total && request->grouping != BY_FUNCTION &&
        request->grouping != BY_LIBRARY)
        return fail(error, T2P_ERROR_USAGE,
                    "--sort total ranks with callees, so it needs --by function or --by library");
    request->filter = filter_with_last_dump(request->filter);
    return request_prepare_rows(request, error);
}

static bool fill_table(struct top *top, struct top_table *table, struct builder *builder,
                       struct error *error)
{
    const struct request *request = top->request;
    bool needs_ranking = !request->is_tree || request->fail_above.text;
    ranking_init(&table->ranking, &top->sites, request->grouping);
    table->ranking.sorts_by_total = request->sorts_by_total;
    table->ranking.ordered_rows = request->limit;
    tree_init(&table->tree, (struct tree_shape){.hides_runtime = request->hides_runtime,
                                                .callers = request->callers});
    bool ok = true;
    for (size_t i = 0; ok && i < table->group->choices.count; i++) {
        const struct choice *choice = table->group->choices.items[i];
        struct profile profile = {0};
        ok = builder_build(builder, choice, &profile, error) &&
             (!needs_ranking || ranking_add(&table->ranking, &profile, choice->process)) &&
             (!request->is_tree || tree_add(&table->tree, AFTER, &top->sites, &profile));
        add_samples(table->totals, &profile);
        if (profile.types.count > table->types.count)
            table->types = profile.types;
        profile_free(&profile);
    }
    return ok && ranking_finish(&table->ranking) &&
           tree_finish(&table->tree, table->types.items[table->types.shown].value, NULL,
                       request->limit);
}

static bool add_retained_sizes(struct top *top, struct top_table *table, struct warnings *warnings,
                               struct error *error)
{
    const struct request *request = top->request;
    const struct trace *trace = top->selection.trace;
    struct retention *retention = &table->objects.retention;
    bool is_due;
    if (!java_rows_are_due(request, trace, table->group->kind, &is_due, warnings, error))
        return false;
    if (!is_due)
        return true;
    if (request->grouping == BY_OBJECT
            ? !object_rows_find(&table->objects, request, trace, table->group->choices.items[0],
                                error)
            : !java_rows_add_group(retention, trace, table->group, false, error))
        return false;
    java_rows_add_types(request, &table->types, retention->total.native_bytes > 0);
    bool ok = java_rows_fill(request, &table->ranking, retention);
    memcpy(table->totals, table->ranking.totals, sizeof table->totals);
    return ok;
}

/* A size is a budget for the total. A share is one for each row. */
static void judge_table(struct top *top, const struct top_table *table, uint32_t *kinds)
{
    const struct threshold *budget = &top->request->fail_above;
    const struct sample_type *type = gate_value(budget, &table->types);
    if (!type)
        return;
    gate_pass(&top->gate);
    *kinds |= table->group->kind;
    int64_t total = table->totals[type->value];
    struct buffer title = {0};
    describe_group(&title, &top->selection, table->group);
    if (budget->quantity.dimension != DIMENSION_SHARE) {
        if (gate_is_exceeded(budget, total, 0))
            gate_trip(&top->gate, "%s: %s is %s in all, which is over --fail-above %s",
                      buffer_text(&title), type->key, sample_type_figure(type, total).text,
                      budget->text);
    } else if (table->ranking.rows.count > 0) {
        const struct rank *row = &table->ranking.rows.items[0];
        int64_t amount = top->request->sorts_by_total && row->cumulative > 0
                             ? row->cumulative
                             : row->values[type->value];
        struct site_names names = ranking_names(&table->ranking, row->key);
        if (table->objects.holders.count > 0) {
            const struct holder *holder = &table->objects.holders.items[0];
            names.function = holder->class_name;
            amount = type->value == VALUE_RETAINED_BYTES ? holder->sizes.retained_bytes
                                                         : holder->sizes.retained_native_bytes;
        }
        buffer_append_text(&title, ": ");
        site_append(&title, &names);
        if (gate_is_exceeded(budget, amount, total))
            gate_trip(&top->gate, "%s has %s of %s, which is over --fail-above %s",
                      buffer_text(&title), units_share(amount, total).text, type->key,
                      budget->text);
    }
    top->gate.reason.failed |= title.failed;
    buffer_free(&title);
}

static bool judge(struct top *top)
{
    if (!top->request->fail_above.text)
        return true;
    uint32_t judged_kinds = 0;
    for (size_t i = 0; i < top->tables.count; i++)
        judge_table(top, &top->tables.items[i], &judged_kinds);
    /* Lost samples leave shares as they are. */
    bool judges_shares = top->request->fail_above.quantity.dimension == DIMENSION_SHARE;
    gate_doubt_gaps(&top->gate, &top->selection, judged_kinds, judges_shares ? 0 : 1, NULL);
    if (top->selection.focus.is_focus_unmatched)
        gate_doubt(&top->gate,
                   "--focus matches no frame; check its spelling, and that the frames have names");
    return gate_finish(&top->gate, &top->request->fail_above);
}

bool top_find(struct top *top, const struct trace *trace, const struct request *request,
              struct warnings *warnings, struct error *error)
{
    top->request = request;
    /* Two dumps of one process must not be added up. */
    bool joins_processes = request->grouping == BY_PROCESS && request->filter.timestamp_count <= 1;
    struct builder builder = {0};
    bool ok = request_select(&top->selection, trace, &request->filter, warnings, error) &&
              sites_init(&top->sites, trace, request->skips) &&
              groups_find(&top->groups, &top->selection, joins_processes) &&
              builder_init(&builder, &top->selection) &&
              array_extend_to(&top->tables, top->groups.count);
    for (size_t i = 0; ok && i < top->groups.count; i++) {
        struct top_table *table = &top->tables.items[i];
        table->group = &top->groups.items[i];
        ok = request_rows_word(request, table->group->kind, &table->rows_word, warnings) &&
             fill_table(top, table, &builder, error) &&
             add_retained_sizes(top, table, warnings, error);
    }
    builder_free(&builder);
    return ok && judge(top);
}

void top_free(struct top *top)
{
    for (size_t i = 0; i < top->tables.count; i++) {
        ranking_free(&top->tables.items[i].ranking);
        tree_free(&top->tables.items[i].tree);
        object_rows_free(&top->tables.items[i].objects);
    }
    free(top->tables.items);
    groups_free(&top->groups);
    sites_free(&top->sites);
    selection_free(&top->selection);
    gate_free(&top->gate);
}
