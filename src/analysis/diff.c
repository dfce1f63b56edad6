#include "analysis/diff.h"

#include "analysis/titles.h"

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

static bool is_noise(const struct diff_table *table, const struct sample_type *type,
                     const struct change *change)
{
    return noise_explains(&table->sampling, type, change->values[BEFORE], change->values[AFTER],
                          change == &table->total ? 1 : table->changes.count);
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
        table->changes.items[i].is_noise = is_noise(table, ranked, &table->changes.items[i]);
    table->total.is_noise = ok && is_noise(table, ranked, &table->total);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        ranking_free(&rankings[side]);
    return ok;
}

static void judge_change(struct diff *diff, struct diff_table *table,
                         const struct sample_type *type, const struct change *change)
{
    const struct threshold *threshold = &diff->request->fail_above;
    int64_t whole = table->total.values[BEFORE][type->value];
    int64_t growth =
        change_between(change->values[BEFORE][type->value], change->values[AFTER][type->value]);
    if (diff->gate.verdict == T2P_TRIPPED || !gate_is_exceeded(threshold, growth, whole))
        return;
    if (is_noise(table, type, change)) {
        table->passed_as_noise = true;
        return;
    }
    struct buffer what = {0};
    describe_group(&what, &diff->comparison.sides[AFTER].selection, table->pair.groups[AFTER]);
    buffer_printf(&what, ": %s grew by %s", type->key, sample_type_figure(type, growth).text);
    if (whole > 0)
        buffer_printf(&what, " (%s of the total before)", units_share(growth, whole).text);
    buffer_append_text(&what, change == &table->total ? " in all" : " in ");
    if (change != &table->total)
        site_append(&what, &change->names);
    gate_trip(&diff->gate, "%s, which is over --fail-above %s", buffer_text(&what),
              threshold->text);
    diff->gate.reason.failed |= what.failed;
    buffer_free(&what);
}

static void judge_table(struct diff *diff, struct diff_table *table, uint32_t *kinds)
{
    const struct sample_type *type = gate_value(&diff->request->fail_above, &table->types);
    if (!type)
        return;
    if (table->has_unlike_events && !sample_type_is_time(type)) {
        gate_doubt(&diff->gate,
                   "the traces were not sampled alike; record them again, or add --normalize");
        return;
    }
    gate_pass(&diff->gate);
    for (size_t i = 0; i < table->changes.count; i++)
        judge_change(diff, table, type, &table->changes.items[i]);
    judge_change(diff, table, type, &table->total);
    *kinds |= table->pair.groups[AFTER]->kind;
}

/* What a share of this value is of: the least total before among the tables, or 0. */
static int64_t least_total_before(const struct diff *diff, enum value value)
{
    int64_t least = 0;
    for (size_t i = 0; i < diff->tables.count; i++) {
        int64_t total = diff->tables.items[i].total.values[BEFORE][value];
        least = total > 0 && (least == 0 || total < least) ? total : least;
    }
    return least;
}

/* All that a group holds may be growth, if there is nothing to compare it with. */
static bool judge_alone(struct diff *diff, struct compared_side *side, const struct group *group,
                        struct error *error)
{
    struct sample_types types = {0};
    int64_t totals[VALUE_COUNT] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < group->choices.count; i++) {
        struct profile profile = {0};
        ok = builder_build(&side->builder, group->choices.items[i], &profile, error);
        add_samples(totals, &profile);
        types = profile.types;
        profile_free(&profile);
    }
    const struct threshold *threshold = &diff->request->fail_above;
    const struct sample_type *type = ok ? gate_value(threshold, &types) : NULL;
    if (!type ||
        !gate_is_exceeded(threshold, totals[type->value], least_total_before(diff, type->value)))
        return ok;
    struct buffer title = {0};
    describe_group(&title, &side->selection, group);
    gate_doubt(&diff->gate,
               "%s: %s is %s, with nothing to be compared with; choose what to judge with %s",
               buffer_text(&title), type->key, sample_type_figure(type, totals[type->value]).text,
               side->name ? "--alloc, --java-heap, --perf, --heap or --event"
                          : "--pid, --process or --heap");
    ok = !title.failed;
    buffer_free(&title);
    return ok;
}

static bool judge_leftovers(struct diff *diff, struct error *error)
{
    struct comparison *comparison = &diff->comparison;
    bool ok = true;
    for (size_t i = 0; ok && diff->gate.verdict == T2P_PASSED && i < comparison->leftovers.count;
         i++) {
        const struct leftover *left = &comparison->leftovers.items[i];
        const struct choice *choice = &left->choice;
        struct group dump = {.kind = (enum t2p_kind)choice->summary.kind,
                             .heap = choice->summary.heap,
                             .choices = {&choice, 1, 1}};
        ok = judge_alone(diff, &comparison->sides[left->side], left->group ? left->group : &dump,
                         error);
    }
    return ok;
}

static bool judge(struct diff *diff, struct warnings *warnings, struct error *error)
{
    if (!diff->request->fail_above.text)
        return true;
    bool passed_as_noise = false;
    uint32_t judged_kinds = 0;
    for (size_t i = 0; i < diff->tables.count; i++) {
        judge_table(diff, &diff->tables.items[i], &judged_kinds);
        passed_as_noise |= diff->tables.items[i].passed_as_noise;
    }
    const struct compared_side *sides = diff->comparison.sides;
    /* Lost samples hide growth only if the later trace lost more of them. */
    double wanted_share =
        diff->request->normalizes ? 0 : gate_kept_share(sides[BEFORE].selection.trace);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        gate_doubt_gaps(&diff->gate, &sides[side].selection, judged_kinds, wanted_share,
                        sides[side].name);
    if (!judge_leftovers(diff, error))
        return false;
    if (passed_as_noise && diff->gate.verdict == T2P_PASSED &&
        !warnings_add(warnings,
                      "a change is over --fail-above %s, but sampling alone can explain it; sample "
                      "more often, or for longer, to judge one so small",
                      diff->request->fail_above.text))
        return false;
    if (sides[BEFORE].selection.focus.is_focus_unmatched &&
        sides[AFTER].selection.focus.is_focus_unmatched)
        gate_doubt(&diff->gate,
                   "--focus matches no frame; check its spelling, and that the frames have names");
    return gate_finish(&diff->gate, &diff->request->fail_above);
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
    return ok && judge(diff, warnings, error) &&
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
