#include "analysis/diff.h"

#include "analysis/diff_gate.h"

bool diff_prepare(struct request *request, struct error *error)
{
    if (request->normalizes && request->wants_profile)
        return fail(error, T2P_ERROR_USAGE,
                    "--normalize and -o do not go together; pprof has -normalize for two profiles");
    if (request->grouping == BY_OBJECT)
        return fail(error, T2P_ERROR_USAGE,
                    "objects move between dumps, so --by object is only for top");
    return request_prepare_rows(request, error) && comparison_prepare(request, error);
}

static void give_types(struct profile *profile, const struct sample_types *types)
{
    profile->types = *types;
    for (size_t i = 0; !sample_types_find(types, VALUE_WEIGHT) && i < profile->samples.count; i++)
        profile->samples.items[i].values[VALUE_WEIGHT] = 0;
}

static bool add_side(struct diff *diff, struct diff_table *table, enum side side,
                     struct ranking *ranking, struct error *error)
{
    struct compared_side *compared = &diff->comparison.sides[side];
    const struct group *group = table->pair.groups[side];
    table->sampling.interval_bytes[side] = noise_interval_bytes(compared->selection.trace, group);
    bool ok = true;
    for (size_t i = 0; ok && i < group->choices.count; i++) {
        const struct choice *choice = group->choices.items[i];
        struct profile profile = {0};
        ok = builder_build(&compared->builder, choice, &profile, error);
        if (group->kind == T2P_KIND_PERF)
            give_types(&profile, &table->types);
        ok =
            ok && ranking_add(ranking, &profile, choice->process) &&
            (!diff->request->is_tree || tree_add(&table->tree, side, &compared->sites, &profile)) &&
            (!diff->request->wants_profile ||
             difference_profile_add(&diff->profile, &profile, side));
        if (profile.types.count > table->types.count)
            table->types = profile.types;
        profile_free(&profile);
    }
    add_values(table->total.values[side], ranking->totals);
    return ok && ranking_finish(ranking);
}

static bool weights_compare(const struct perf_event *before, const struct perf_event *after)
{
    return before->unit[0] && strcmp(before->unit, after->unit) == 0 &&
           (strcmp(before->name, after->name) == 0 || (before->is_cpu_time && after->is_cpu_time) ||
            (before->is_off_cpu && after->is_off_cpu));
}

/* The table has weights if both sides' are of one thing. Counts say little unless both traces took
 * their samples alike, so otherwise the weights rank the rows. Shares do not mind the rate. */
static bool choose_perf_values(const struct diff *diff, struct diff_table *table,
                               struct warnings *warnings, struct error *error)
{
    const struct perf_event *before = table->pair.groups[BEFORE]->event;
    struct perf_event both = *table->pair.groups[AFTER]->event;
    struct buffer events[SIDE_COUNT] = {0};
    perf_event_append(before, &events[BEFORE]);
    perf_event_append(&both, &events[AFTER]);
    bool is_alike = strcmp(buffer_text(&events[BEFORE]), buffer_text(&events[AFTER])) == 0;
    if (!weights_compare(before, &both))
        both.unit = "";
    both.weight_is_optional &= is_alike && before->weight_is_optional;
    struct filter filter = diff->request->filter;
    filter.lists_weight = !diff->request->wants_profile;
    bool ok = sample_types_of_event(&both, &filter, &table->types, error);
    table->has_unlike_events = ok && !is_alike && !diff->request->normalizes &&
                               table->types.items[table->types.shown].value == VALUE_SAMPLES;
    if (table->has_unlike_events)
        ok = warnings_add(warnings,
                          "the event was %s before and %s after, so their counts do not compare; "
                          "record both alike, or compare shares with --normalize",
                          buffer_text(&events[BEFORE]), buffer_text(&events[AFTER]));
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        ok &= !events[side].failed;
        buffer_free(&events[side]);
    }
    return ok;
}

/* A value whose total is 0 on one side has no shares, and stays as it is. */
static void normalize(struct diff_table *table)
{
    int64_t(*totals)[VALUE_COUNT] = table->total.values;
    for (enum value value = 0; value < VALUE_COUNT; value++) {
        bool has_shares = totals[BEFORE][value] > 0 && totals[AFTER][value] > 0;
        table->scales[value] =
            has_shares ? (double)totals[AFTER][value] / (double)totals[BEFORE][value] : 1;
        if (has_shares)
            totals[BEFORE][value] = totals[AFTER][value];
    }
    table->sampling.scales = table->scales;
}

bool diff_tree_row_is_noise(const struct diff_table *table, const struct tree_row *row)
{
    return noise_explains(&table->sampling, &table->types.items[table->types.shown],
                          row->values[BEFORE], row->values[AFTER], table->changes.count);
}

static bool check_java_growth(const struct diff *diff, struct diff_table *table,
                              struct warnings *warnings, struct error *error)
{
    bool ok = table->has_java_growth = true;
    for (enum side side = BEFORE; ok && table->has_java_growth && side < SIDE_COUNT; side++)
        ok = java_rows_are_due(diff->request, diff->comparison.sides[side].selection.trace,
                               table->pair.groups[side]->kind, &table->has_java_growth, warnings,
                               error);
    return ok;
}

static bool add_retained_sizes(const struct diff *diff, struct diff_table *table,
                               struct ranking rankings[SIDE_COUNT], struct error *error)
{
    struct java_growth *growth = &table->java_growth;
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        struct retention *retention = side == BEFORE ? &growth->before : &growth->after;
        if (!java_rows_add_group(retention, diff->comparison.sides[side].selection.trace,
                                 table->pair.groups[side], true, error) ||
            !java_rows_fill(diff->request, &rankings[side], retention))
            return false;
        memcpy(table->total.values[side], rankings[side].totals, sizeof rankings[side].totals);
    }
    java_rows_add_types(diff->request, &table->types,
                        growth->before.total.native_bytes > 0 ||
                            growth->after.total.native_bytes > 0);
    return java_growth_finish(growth);
}

static bool explain_java_growth(const struct diff *diff, struct diff_table *table,
                                struct error *error)
{
    const struct compared_side *sides = diff->comparison.sides;
    const struct trace *traces[SIDE_COUNT] = {sides[BEFORE].selection.trace,
                                              sides[AFTER].selection.trace};
    return java_rows_explain(diff->request, &table->java_growth, traces, table->pair.groups,
                             &table->changes, error);
}

/* With dump_at_max, a dump does not continue the one before. */
static bool has_peak_dumps(const struct diff *diff, const struct diff_table *table)
{
    const struct choice *choice = table->pair.groups[AFTER]->choices.items[0];
    return choice->heap != NO_INDEX && diff->comparison.sides[AFTER]
                                           .selection.trace->dumps.items[choice->last_dump]
                                           .stands_alone;
}

static bool fill_table(struct diff *diff, struct diff_table *table, struct error *error)
{
    const struct request *request = diff->request;
    struct ranking rankings[SIDE_COUNT];
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        ranking_init(&rankings[side], &diff->comparison.sides[side].sites, request->grouping);
    tree_init(&table->tree, (struct tree_shape){true, request->hides_runtime, request->callers});
    table->sampling =
        (struct sampling){.kind = table->pair.groups[AFTER]->kind,
                          .is_one_run = !request->before && !has_peak_dumps(diff, table)};
    bool ok = add_side(diff, table, BEFORE, &rankings[BEFORE], error) &&
              add_side(diff, table, AFTER, &rankings[AFTER], error) &&
              (!table->has_java_growth || add_retained_sizes(diff, table, rankings, error));
    if (request->normalizes)
        normalize(table);
    const struct sample_type *ranked = &table->types.items[table->types.shown];
    ok = ok && difference_find(rankings, table->sampling.scales, &table->changes) &&
         (!table->has_java_growth || explain_java_growth(diff, table, error)) &&
         tree_finish(&table->tree, ranked->value, table->sampling.scales, request->limit);
    for (size_t i = 0; ok && i < table->changes.count; i++)
        table->changes.items[i].is_noise =
            diff_change_is_noise(table, ranked, &table->changes.items[i]);
    table->total.is_noise = ok && diff_change_is_noise(table, ranked, &table->total);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        ranking_free(&rankings[side]);
    return ok;
}

static bool finish_profile(struct diff *diff, const struct warnings *warnings)
{
    struct profile *profile = &diff->profile.profile;
    difference_profile_finish(&diff->profile);
    struct buffer text = {0};
    bool ok = profile_add_comment(profile, "difference: the values after, less those before");
    for (enum side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        text.size = 0;
        comparison_describe_side(&text, &diff->comparison, diff->tables.items[0].pair, side);
        ok = profile_add_comment(profile, buffer_text(&text));
    }
    for (size_t i = 0; ok && warnings_at(warnings, i); i++) {
        text.size = 0;
        buffer_printf(&text, "warning: %s", warnings_at(warnings, i));
        ok = profile_add_comment(profile, buffer_text(&text));
    }
    ok = ok && !text.failed;
    buffer_free(&text);
    return ok;
}

bool diff_find(struct diff *diff, const struct trace *trace, const struct request *request,
               struct warnings *warnings, struct error *error)
{
    diff->request = request;
    const struct comparison *comparison = &diff->comparison;
    if (!comparison_make(&diff->comparison, trace, request, warnings, error))
        return false;
    if (request->wants_profile && comparison->pairs.count > 1)
        return fail(
            error, T2P_ERROR_NO_PROFILE,
            "-o writes one profile, but %zu kinds, heaps or events are compared; choose with "
            "--alloc, %s--java-heap or --heap",
            comparison->pairs.count,
            request->before && request->base == T2P_DUMP_ALL ? "--perf, --event, " : "");
    bool ok = array_extend_to(&diff->tables, comparison->pairs.count) &&
              (!request->wants_profile || difference_profile_init(&diff->profile));
    for (size_t i = 0; ok && i < diff->tables.count; i++) {
        struct diff_table *table = &diff->tables.items[i];
        table->pair = comparison->pairs.items[i];
        enum t2p_kind kind = table->pair.groups[AFTER]->kind;
        ok = request_rows_word(request, kind, &table->rows_word, warnings) &&
             (kind != T2P_KIND_PERF || choose_perf_values(diff, table, warnings, error)) &&
             check_java_growth(diff, table, warnings, error) && fill_table(diff, table, error);
    }
    return ok && diff_gate_judge(diff, warnings, error) &&
           (!request->wants_profile || finish_profile(diff, warnings));
}

void diff_free(struct diff *diff)
{
    for (size_t i = 0; i < diff->tables.count; i++) {
        free(diff->tables.items[i].changes.items);
        tree_free(&diff->tables.items[i].tree);
        java_growth_free(&diff->tables.items[i].java_growth);
    }
    free(diff->tables.items);
    difference_profile_free(&diff->profile);
    comparison_free(&diff->comparison);
    gate_free(&diff->gate);
}
