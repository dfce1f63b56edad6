/* top: where the memory or the time goes, as a ranking or as a tree. */
#include <inttypes.h>

#include "analysis/tree.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/describe.h"
#include "cli/grouping.h"
#include "cli/measures.h"
#include "profile/filter.h"

enum {
    USUAL_ROWS = 20,
    USUAL_TREE_ROWS = 50
};

/* One table. */
struct top {
    struct answer *answer;
    struct source *source;
    const struct group *group;
    bool is_tree;
    struct ranking ranking;
    struct tree tree;
    struct sample_types types;
    const int64_t *totals;
    const char *rows_word;
};

static bool add_profiles(struct top *top)
{
    bool ok = true;
    for (size_t i = 0; ok && i < top->group->choices.count; i++) {
        const struct choice *choice = top->group->choices.items[i];
        struct profile profile = {0};
        ok = builder_build(&top->source->converter->builder, choice, &profile,
                           &top->answer->error) &&
             (top->is_tree ? tree_add(&top->tree, &profile)
                           : ranking_add(&top->ranking, &profile, choice->process));
        if (profile.types.count > top->types.count)
            top->types = profile.types;
        profile_free(&profile);
    }
    top->totals = top->is_tree ? top->tree.totals : top->ranking.totals;
    return ok && (top->is_tree ? tree_finish(&top->tree, top->answer->limit)
                               : ranking_finish(&top->ranking));
}

static bool has_cumulative(const struct top *top)
{
    return top->group->kind != T2P_KIND_JAVA_HEAP &&
           (top->ranking.grouping == BY_FUNCTION || top->ranking.grouping == BY_LIBRARY);
}

static void add_value_cells(const struct top *top, struct text_table *table, const int64_t *values)
{
    struct measures measures = measures_of(&top->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        enum value value = measures.items[i]->value;
        text_table_add(table, measures.items[i]->figure(values[value]).text);
        text_table_add(table, units_share(values[value], top->totals[value]).text);
    }
}

static void add_name_cell(const struct top *top, struct text_table *table, uint32_t key)
{
    const struct trace *trace = top->source->sites.trace;
    enum grouping grouping = top->ranking.grouping;
    if (grouping == BY_THREAD || grouping == BY_PROCESS) {
        struct buffer name = {0};
        if (grouping == BY_THREAD) {
            const struct thread *thread = &trace->threads.items[key].row;
            buffer_printf(&name, "tid %" PRIu32, thread->tid);
            if (thread->name[0])
                buffer_printf(&name, " (%s)", thread->name);
            buffer_append_text(&name, " of ");
            key = thread->process;
        }
        trace_append_process(trace, key, &name);
        text_table_add(table, buffer_text(&name));
        top->answer->out.failed |= name.failed;
        buffer_free(&name);
        return;
    }
    struct site_names names = sites_names(&top->source->sites, key);
    if (grouping == BY_LIBRARY && names.library[0])
        text_table_add(table, names.library);
    else
        describe_site(top->answer, table, "", &names);
}

/* `hidden` is what the rows leave out. */
static const char *advice_for(const struct top *top, const int64_t *hidden)
{
    bool hides_allocations = top->types.items[top->types.shown].value == VALUE_LIVE_BYTES &&
                             hidden[VALUE_ALLOCATED_BYTES] > top->totals[VALUE_ALLOCATED_BYTES] / 2;
    return hides_allocations ? "; --value alloc_space ranks by allocated bytes" : "";
}

static void add_ranking_rows(const struct top *top, struct text_table *table)
{
    const struct ranking *ranking = &top->ranking;
    size_t shown = answer_rows(top->answer, ranking->rows.count);
    for (size_t i = 0; i < shown; i++) {
        const struct rank *row = &ranking->rows.items[i];
        add_value_cells(top, table, row->values);
        if (has_cumulative(top))
            text_table_add(table, units_share(row->cumulative, top->totals[ranking->ranked]).text);
        add_name_cell(top, table, row->key);
    }
    if (shown == ranking->rows.count)
        return;
    int64_t rest[VALUE_COUNT] = {0};
    for (size_t i = shown; i < ranking->rows.count; i++)
        add_values(rest, ranking->rows.items[i].values);
    add_value_cells(top, table, rest);
    if (has_cumulative(top))
        text_table_add(table, "");
    text_table_printf(table, "(%s more%s)",
                      units_count((int64_t)(ranking->rows.count - shown)).text,
                      advice_for(top, rest));
}

/* Only a branch is indented, so that a long chain of calls stays on the screen. */
static void add_tree_rows(const struct top *top, struct text_table *table)
{
    if (top->tree.rows.count == 0) {
        add_value_cells(top, table, top->totals);
        text_table_printf(table, "(no branch holds 1%%%s)", advice_for(top, top->totals));
    }
    index_array indents = {0}; /* by depth */
    struct buffer prefix = {0};
    for (size_t i = 0; i < top->tree.rows.count; i++) {
        const struct tree_row *row = &top->tree.rows.items[i];
        if (!array_extend_to(&indents, (size_t)row->depth + 1)) {
            prefix.failed = true;
            break;
        }
        uint32_t indent =
            row->depth == 0 ? 0 : indents.items[row->depth - 1] + !row->continues_parent;
        indents.items[row->depth] = indent;
        prefix.size = 0;
        buffer_printf(&prefix, "%*s%s", (int)(2 * indent), "", row->continues_parent ? "  " : "- ");
        if (row->frames_left_out > 0)
            buffer_printf(&prefix, "(%" PRIu32 " more) ", row->frames_left_out);
        struct site_names names = sites_names(&top->source->sites, row->site);
        add_value_cells(top, table, row->values);
        describe_site(top->answer, table, buffer_text(&prefix), &names);
    }
    top->answer->out.failed |= prefix.failed;
    free(indents.items);
    buffer_free(&prefix);
}

static void print_text(const struct top *top)
{
    struct buffer title = {0};
    describe_group(&title, &top->source->converter->selection, top->group);
    answer_break(top->answer);
    answer_line(top->answer, "%s", buffer_text(&title));
    top->answer->out.failed |= title.failed;
    buffer_free(&title);

    struct text_table table = {0};
    struct measures measures = measures_of(&top->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        text_table_add_column(&table, measures.items[i]->heading, ALIGN_RIGHT);
        text_table_add_column(&table, "SHARE", ALIGN_RIGHT);
    }
    if (has_cumulative(top))
        text_table_add_column(&table, "WITH CALLEES", ALIGN_RIGHT);
    text_table_add_column(&table, grouping_heading(top->rows_word).text, ALIGN_LEFT);
    if (top->is_tree)
        add_tree_rows(top, &table);
    else
        add_ranking_rows(top, &table);
    add_value_cells(top, &table, top->totals);
    if (has_cumulative(top))
        text_table_add(&table, "");
    text_table_add(&table, "(total)");
    text_table_finish(&table, &top->answer->out);
}

static void print_rank_json(const struct top *top, const struct rank *row)
{
    struct json *json = top->answer->json;
    const struct trace *trace = top->source->sites.trace;
    if (top->ranking.grouping == BY_THREAD) {
        const struct thread *thread = &trace->threads.items[row->key].row;
        json_integer(json, "tid", thread->tid);
        describe_known_json(json, "thread", thread->name);
        describe_process_json(json, trace, thread->process);
    } else if (top->ranking.grouping == BY_PROCESS) {
        describe_process_json(json, trace, row->key);
    } else {
        struct site_names names = sites_names(&top->source->sites, row->key);
        describe_site_json(json, &names);
    }
    measures_print_json(json, &top->types, row->values);
    if (has_cumulative(top))
        json_integer(json, "with_callees", row->cumulative);
}

static void print_tree_row_json(const struct top *top, const struct tree_row *row)
{
    struct json *json = top->answer->json;
    struct site_names names = sites_names(&top->source->sites, row->site);
    json_integer(json, "depth", row->depth);
    json_integer(json, "frames_left_out", row->frames_left_out);
    describe_site_json(json, &names);
    measures_print_json(json, &top->types, row->values);
}

static void print_json(const struct top *top)
{
    struct json *json = top->answer->json;
    size_t count = top->is_tree ? top->tree.rows.count : top->ranking.rows.count;
    json_begin_object(json, NULL);
    json_text(json, "kind", describe_kind(top->group->kind));
    describe_known_json(json, "heap", top->group->heap);
    describe_group_json(json, "profiles", &top->source->converter->selection, top->group);
    json_text(json, "by", top->rows_word);
    json_text(json, "ranked_by", measures_of(&top->types, true).items[0]->key);
    json_begin_object(json, "total");
    measures_print_json(json, &top->types, top->totals);
    json_end_object(json);
    json_integer(json, "row_count", (int64_t)count);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < answer_rows(top->answer, count); i++) {
        json_begin_object(json, NULL);
        if (top->is_tree)
            print_tree_row_json(top, &top->tree.rows.items[i]);
        else
            print_rank_json(top, &top->ranking.rows.items[i]);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static bool show_group(struct answer *answer, struct source *source, const struct group *group,
                       enum grouping grouping)
{
    struct top top = {.answer = answer,
                      .source = source,
                      .group = group,
                      .is_tree = call_has(answer->call, OPTION_TREE),
                      .rows_word = "tree"};
    ranking_init(&top.ranking, &source->sites, grouping);
    tree_init(&top.tree, &source->sites);
    bool ok = (top.is_tree || grouping_word(answer, grouping, group->kind, &top.rows_word)) &&
              add_profiles(&top);
    if (ok && answer->json)
        print_json(&top);
    else if (ok)
        print_text(&top);
    ranking_free(&top.ranking);
    tree_free(&top.tree);
    return ok;
}

static bool show_groups(struct answer *answer, struct source *source, enum grouping grouping)
{
    /* Two dumps of one process must not be added up. */
    bool joins_processes = grouping == BY_PROCESS && source->converter->filter.timestamp_count <= 1;
    group_array groups = {0};
    bool ok = groups_find(&groups, &source->converter->selection, joins_processes);
    if (answer->json)
        json_begin_array(answer->json, "tables");
    for (size_t i = 0; ok && i < groups.count; i++)
        ok = show_group(answer, source, &groups.items[i], grouping);
    if (answer->json)
        json_end_array(answer->json);
    groups_free(&groups);
    return ok;
}

static enum exit_status run_top(const struct call *call, const struct t2p_options *given)
{
    struct t2p_options options = *given;
    bool picks_dumps = call->given & (OPTION(DUMP) | OPTION(TIMESTAMPS));
    struct answer answer;
    enum grouping grouping;
    struct source *source;
    bool ok =
        answer_begin(&answer, call, call_has(call, OPTION_TREE) ? USUAL_TREE_ROWS : USUAL_ROWS) &&
        call_check_exclusive(call, OPTION(TREE) | OPTION(BY), &answer.error) &&
        call_check_exclusive(call, OPTION(TREE) | OPTION(SKIP), &answer.error) &&
        grouping_read(&answer, &options, &grouping) && (source = answer_read(&answer, &options)) &&
        answer_select(&answer, source, picks_dumps ? options.dump : DUMP_LAST_IF_ANY) &&
        show_groups(&answer, source, grouping);
    return answer_finish(&answer, ok);
}

const struct command command_top = {
    .name = "top",
    .operands = "[TRACE]",
    .summary = "show where the memory or the time goes",
    .most_operands = 1,
    .options = FILTER_OPTIONS | STACK_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS | OPTION(BY) |
               OPTION(TREE) | OPTION(SKIP) | OPTION(LIMIT) | OPTION(VALUE) | OPTION(JSON),
    .run = run_top,
};
