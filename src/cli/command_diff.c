/* diff: what changed between two dumps of one trace, or between two traces. */
#include "analysis/difference_profile.h"
#include "cli/command.h"
#include "cli/comparison.h"
#include "cli/describe.h"
#include "cli/grouping.h"
#include "cli/input.h"
#include "cli/measures.h"
#include "cli/output.h"

enum {
    USUAL_ROWS = 20
};

#define TABLE_OPTIONS (OPTION(BY) | OPTION(SKIP) | OPTION(LIMIT) | OPTION(JSON))
#define PROFILE_OPTIONS (OPTION(NO_GZIP) | OPTION(SAMPLE_NAMES))

static const char *const side_words[SIDE_COUNT] = {"before", "after"};

/* One table. */
struct diff {
    struct answer *answer;
    struct comparison *comparison;
    struct group_pair pair;
    struct ranking rankings[SIDE_COUNT];
    struct difference_profile *profile; /* NULL unless one is written */
    struct sample_types types;
    change_array changes;
    const char *rows_word;
};

static bool add_side(struct diff *diff, enum side side)
{
    const struct group *group = diff->pair.groups[side];
    bool ok = true;
    for (size_t i = 0; ok && i < group->choices.count; i++) {
        const struct choice *choice = group->choices.items[i];
        struct profile profile = {0};
        ok = builder_build(&diff->comparison->sides[side].builder, choice, &profile,
                           &diff->answer->error) &&
             ranking_add(&diff->rankings[side], &profile, choice->process) &&
             (!diff->profile || difference_profile_add(diff->profile, &profile, side));
        if (profile.types.count > diff->types.count)
            diff->types = profile.types;
        profile_free(&profile);
    }
    return ok && ranking_finish(&diff->rankings[side]);
}

/* Appends, for example, "before: a.pftrace, pid 42 (name), heap libc.malloc, dump 1 of 3". */
static void append_side(struct buffer *out, const struct diff *diff, enum side side)
{
    const struct compared_side *compared = &diff->comparison->sides[side];
    buffer_printf(out, "%s: ", side_words[side]);
    if (diff->answer->source_count > 1)
        buffer_printf(out, "%s, ", compared->source->name);
    describe_group(out, &compared->selection, diff->pair.groups[side]);
}

static void add_value_cells(const struct diff *diff, struct text_table *table,
                            const int64_t *before, const int64_t *after)
{
    struct measures measures = measures_of(&diff->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        const struct measure *measure = measures.items[i];
        int64_t change = change_between(before[measure->value], after[measure->value]);
        text_table_add(table, measure->figure(before[measure->value]).text);
        text_table_add(table, measure->figure(after[measure->value]).text);
        text_table_add(table, units_change(measure->figure(change)).text);
    }
}

static void add_change_rows(const struct diff *diff, struct text_table *table)
{
    enum grouping grouping = diff->rankings[AFTER].grouping;
    size_t shown = answer_rows(diff->answer, diff->changes.count);
    int64_t rest[SIDE_COUNT][VALUE_COUNT] = {0};
    for (size_t i = 0; i < diff->changes.count; i++) {
        const struct change *change = &diff->changes.items[i];
        if (i >= shown) {
            add_values(rest[BEFORE], change->values[BEFORE]);
            add_values(rest[AFTER], change->values[AFTER]);
            continue;
        }
        add_value_cells(diff, table, change->values[BEFORE], change->values[AFTER]);
        if (grouping == BY_THREAD || grouping == BY_PROCESS)
            text_table_add(table, change->names.function[0] ? change->names.function : "(no name)");
        else if (grouping == BY_LIBRARY && change->names.library[0])
            text_table_add(table, change->names.library);
        else
            describe_site(diff->answer, table, "", &change->names);
    }
    if (shown < diff->changes.count) {
        add_value_cells(diff, table, rest[BEFORE], rest[AFTER]);
        text_table_printf(table, "(%s more)",
                          units_count((int64_t)(diff->changes.count - shown)).text);
    }
}

static void print_text(const struct diff *diff)
{
    struct answer *answer = diff->answer;
    struct buffer title = {0};
    answer_break(answer);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        title.size = 0;
        append_side(&title, diff, side);
        answer_line(answer, "%s", buffer_text(&title));
    }
    answer->out.failed |= title.failed;
    buffer_free(&title);

    struct text_table table = {0};
    struct measures measures = measures_of(&diff->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        text_table_add_column(&table, measures.items[i]->heading, ALIGN_RIGHT);
        text_table_add_column(&table, "", ALIGN_RIGHT);
        text_table_add_column(&table, "", ALIGN_RIGHT);
    }
    text_table_add_column(&table, "", ALIGN_LEFT);
    for (size_t i = 0; i < measures.count; i++) {
        text_table_add(&table, "BEFORE");
        text_table_add(&table, "AFTER");
        text_table_add(&table, "CHANGE");
    }
    text_table_add(&table, grouping_heading(diff->rows_word).text);
    add_change_rows(diff, &table);
    add_value_cells(diff, &table, diff->rankings[BEFORE].totals, diff->rankings[AFTER].totals);
    text_table_add(&table, diff->changes.count > 0 ? "(total)" : "(total; nothing changed)");
    text_table_finish(&table, &answer->out);
}

static void print_values_json(const struct diff *diff, const int64_t *before, const int64_t *after)
{
    struct json *json = diff->answer->json;
    struct measures measures = measures_of(&diff->types, true);
    for (size_t i = 0; i < measures.count; i++) {
        enum value value = measures.items[i]->value;
        json_begin_object(json, measures.items[i]->key);
        json_integer(json, side_words[BEFORE], before[value]);
        json_integer(json, side_words[AFTER], after[value]);
        json_integer(json, "change", change_between(before[value], after[value]));
        json_end_object(json);
    }
}

static void print_json(const struct diff *diff)
{
    struct json *json = diff->answer->json;
    enum grouping grouping = diff->rankings[AFTER].grouping;
    json_begin_object(json, NULL);
    json_text(json, "kind", describe_kind(diff->pair.groups[AFTER]->kind));
    describe_known_json(json, "heap", diff->pair.groups[AFTER]->heap);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        describe_group_json(json, side_words[side], &diff->comparison->sides[side].selection,
                            diff->pair.groups[side]);
    json_text(json, "by", diff->rows_word);
    json_text(json, "ranked_by", measures_of(&diff->types, true).items[0]->key);
    json_begin_object(json, "total");
    print_values_json(diff, diff->rankings[BEFORE].totals, diff->rankings[AFTER].totals);
    json_end_object(json);
    json_integer(json, "row_count", (int64_t)diff->changes.count);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < answer_rows(diff->answer, diff->changes.count); i++) {
        const struct change *change = &diff->changes.items[i];
        json_begin_object(json, NULL);
        if (grouping == BY_THREAD || grouping == BY_PROCESS)
            describe_known_json(json, diff->rows_word, change->names.function);
        else
            describe_site_json(json, &change->names);
        print_values_json(diff, change->values[BEFORE], change->values[AFTER]);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static bool add_comments(const struct diff *diff)
{
    struct profile *profile = &diff->profile->profile;
    struct buffer text = {0};
    bool ok = profile_add_comment(profile, "difference: the values after, less those before");
    for (enum side side = BEFORE; ok && side < SIDE_COUNT; side++) {
        text.size = 0;
        append_side(&text, diff, side);
        ok = profile_add_comment(profile, buffer_text(&text));
    }
    for (size_t i = 0; ok && warnings_at(&diff->answer->warnings, i); i++) {
        text.size = 0;
        buffer_printf(&text, "warning: %s", warnings_at(&diff->answer->warnings, i));
        ok = profile_add_comment(profile, buffer_text(&text));
    }
    ok = ok && !text.failed;
    buffer_free(&text);
    return ok;
}

static bool write_profile(const struct diff *diff, const char *path)
{
    struct t2p_converter *converter = diff->comparison->sides[AFTER].source->converter;
    struct error *error = &diff->answer->error;
    difference_profile_finish(diff->profile);
    bool is_gzipped =
        !call_has(diff->answer->call, OPTION_NO_GZIP) && !output_names_raw_pprof(path);
    struct output output;
    bool ok = output_open(&output, path, error) && add_comments(diff) &&
              pprof_write(&converter->writer, &diff->profile->profile, is_gzipped, &output.sink,
                          &converter->workers, error);
    return output_finish(&output, ok, error);
}

/* Counts of samples say little unless both traces took them alike. */
static bool note_unlike_events(const struct diff *diff)
{
    struct buffer events[SIDE_COUNT] = {0};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        describe_events(&events[side], &diff->comparison->sides[side].selection,
                        diff->pair.groups[side]);
    bool ok = strcmp(buffer_text(&events[BEFORE]), buffer_text(&events[AFTER])) == 0 ||
              warnings_add(&diff->answer->warnings,
                           "the traces sampled %s and %s, so their counts do not compare; record "
                           "both alike",
                           buffer_text(&events[BEFORE]), buffer_text(&events[AFTER]));
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        ok &= !events[side].failed;
        buffer_free(&events[side]);
    }
    return ok;
}

static bool show_pair(struct answer *answer, struct comparison *comparison, struct group_pair pair,
                      enum grouping grouping)
{
    const char *path = call_value(answer->call, OPTION_OUTPUT);
    struct difference_profile profile;
    struct diff diff = {.answer = answer,
                        .comparison = comparison,
                        .pair = pair,
                        .profile = path ? &profile : NULL};
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        ranking_init(&diff.rankings[side], &comparison->sides[side].source->sites, grouping);
    enum t2p_kind kind = pair.groups[AFTER]->kind;
    bool ok = difference_profile_init(&profile) &&
              grouping_word(answer, grouping, kind, &diff.rows_word) &&
              (kind != T2P_KIND_PERF || note_unlike_events(&diff)) && add_side(&diff, BEFORE) &&
              add_side(&diff, AFTER) && difference_find(diff.rankings, &diff.changes) &&
              (!path || write_profile(&diff, path));
    if (ok && answer->json)
        print_json(&diff);
    else if (ok && !(path && is_standard_stream(path)))
        print_text(&diff);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        ranking_free(&diff.rankings[side]);
    difference_profile_free(&profile);
    free(diff.changes.items);
    return ok;
}

static bool show_pairs(struct answer *answer, struct comparison *comparison, enum grouping grouping)
{
    if (call_has(answer->call, OPTION_OUTPUT) && comparison->pairs.count > 1)
        return fail(
            &answer->error, T2P_ERROR_NO_PROFILE,
            "-o writes one profile, but %zu kinds or heaps are compared; choose with --alloc, "
            "--perf, --java-heap or --heap",
            comparison->pairs.count);
    if (answer->json)
        json_begin_array(answer->json, "tables");
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->pairs.count; i++)
        ok = show_pair(answer, comparison, comparison->pairs.items[i], grouping);
    if (answer->json)
        json_end_array(answer->json);
    return ok;
}

static bool check_destination(const struct call *call, struct error *error)
{
    const char *path = call_value(call, OPTION_OUTPUT);
    if (!path)
        return !(call->given & PROFILE_OPTIONS) ||
               wrong_call(error, "--no-gzip and --sample-names are for the profile that -o writes");
    if (is_standard_stream(path) && (call->given & TABLE_OPTIONS))
        return wrong_call(error, "-o - prints no table, so --by, --skip, --limit and --json do not "
                                 "go with it");
    return output_check(path, OUTPUT_BINARY, call, call->operands.count, error);
}

static enum exit_status run_diff(const struct call *call, const struct t2p_options *given)
{
    struct t2p_options options = *given;
    struct answer answer;
    struct comparison comparison = {0};
    enum grouping grouping;
    bool ok = answer_begin(&answer, call, USUAL_ROWS) && check_destination(call, &answer.error) &&
              grouping_read(&answer, &options, &grouping) &&
              comparison_make(&comparison, &answer, &options) &&
              show_pairs(&answer, &comparison, grouping);
    comparison_free(&comparison);
    return answer_finish(&answer, ok);
}

const struct command command_diff = {
    .name = "diff",
    .operands = "TRACE [LATER_TRACE]",
    .summary = "show what changed between two dumps, or two traces",
    .least_operands = 1,
    .most_operands = 2,
    .options = FILTER_OPTIONS | STACK_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS | TABLE_OPTIONS |
               PROFILE_OPTIONS | OPTION(BASE) | OPTION(VALUE) | OPTION(OUTPUT),
    .run = run_diff,
};
