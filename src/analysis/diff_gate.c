#include "analysis/diff_gate.h"

#include "analysis/titles.h"

static void judge_change(struct diff *diff, struct diff_table *table,
                         const struct sample_type *type, const struct change *change)
{
    const struct threshold *threshold = &diff->request->fail_above;
    int64_t whole = table->total.values[BEFORE][type->value];
    int64_t growth =
        change_between(change->values[BEFORE][type->value], change->values[AFTER][type->value]);
    if (diff->gate.verdict == T2P_TRIPPED || !gate_is_exceeded(threshold, growth, whole))
        return;
    if (diff_change_is_noise(table, type, change)) {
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

bool diff_gate_judge(struct diff *diff, struct warnings *warnings, struct error *error)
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
