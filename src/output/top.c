#include "output/top.h"

#include <inttypes.h>

#include "output/describe.h"
#include "output/java_rows.h"
#include "output/measures.h"

static bool has_cumulative(const struct top_table *table)
{
    return table->group->kind != T2P_KIND_JAVA_HEAP &&
           (table->ranking.grouping == BY_FUNCTION || table->ranking.grouping == BY_LIBRARY);
}

/* `blank_values` has a bit for each value to leave blank. */
static void add_some_value_cells(const struct top_table *table, struct text_table *text,
                                 const int64_t *values, unsigned blank_values)
{
    struct measures measures = measures_of(&table->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        enum value value = measures.items[i]->value;
        bool is_blank = blank_values >> value & 1;
        text_table_add(text,
                       is_blank ? "" : sample_type_figure(measures.items[i], values[value]).text);
        text_table_add(text, is_blank ? "" : units_share(values[value], table->totals[value]).text);
    }
}

static void add_value_cells(const struct top_table *table, struct text_table *text,
                            const int64_t *values)
{
    add_some_value_cells(table, text, values, 0);
}

struct label_use {
    struct digest key;
    size_t rows;
};

/* NULL if memory runs out. */
static struct label_use *label_use_of(struct table *labels, const struct ranking *ranking,
                                      uint32_t key)
{
    struct site_names names = ranking_names(ranking, key);
    struct buffer label = {0};
    site_append(&label, &names);
    struct digest digest = digest_of(label.data, label.size);
    struct label_use *use = label.failed ? NULL : table_intern(labels, &digest, NULL);
    buffer_free(&label);
    return use;
}

/* Two programs' `main` are two rows, which only their libraries tell apart. */
static bool count_labels(struct table *labels, const struct ranking *ranking, size_t shown)
{
    if (ranking->grouping == BY_THREAD || ranking->grouping == BY_PROCESS)
        return true;
    for (size_t i = 0; i < shown; i++) {
        struct label_use *use = label_use_of(labels, ranking, ranking->rows.items[i].key);
        if (!use)
            return false;
        use->rows++;
    }
    return true;
}

static void add_name_cell(const struct ranking *ranking, struct table *labels,
                          struct text_page *page, struct text_table *text, uint32_t key)
{
    const struct trace *trace = ranking->sites->trace;
    if (ranking->grouping == BY_THREAD || ranking->grouping == BY_PROCESS) {
        struct buffer name = {0};
        if (ranking->grouping == BY_THREAD) {
            const struct thread *thread = &trace->threads.items[key].row;
            buffer_printf(&name, "tid %" PRIu32, thread->tid);
            if (thread->name[0])
                buffer_printf(&name, " (%s)", thread->name);
            buffer_append_text(&name, " of ");
            key = thread->process;
        }
        trace_append_process(trace, key, &name);
        text_table_add(text, buffer_text(&name));
        page->out.failed |= name.failed;
        buffer_free(&name);
        return;
    }
    struct site_names names = ranking_names(ranking, key);
    const struct label_use *use = label_use_of(labels, ranking, key);
    page->out.failed |= !use;
    names.shows_library = use && use->rows > 1;
    if (ranking->grouping == BY_LIBRARY && names.library[0])
        text_table_add(text, names.library);
    else
        describe_site(page, text, "", &names);
}

/* `hidden` is what the rows leave out. */
static const char *advice_for(const struct top_table *table, const int64_t *hidden)
{
    if (table->types.kind == T2P_KIND_JAVA_HEAP)
        return table->types.overlapping_values && table->ranking.ranked == VALUE_LIVE_BYTES
                   ? "; --value retained ranks by retained bytes"
                   : "";
    bool hides_allocations =
        table->types.items[table->types.shown].value == VALUE_LIVE_BYTES &&
        hidden[VALUE_ALLOCATED_BYTES] > table->totals[VALUE_ALLOCATED_BYTES] / 2;
    return hides_allocations ? "; --value alloc_space ranks by allocated bytes" : "";
}

static void add_ranking_rows(const struct top *top, const struct top_table *table,
                             struct text_page *page, struct text_table *text)
{
    const struct ranking *ranking = &table->ranking;
    size_t shown = request_rows(top->request, ranking->rows.count);
    struct table labels = TABLE_OF(struct label_use);
    page->out.failed |= !count_labels(&labels, ranking, shown);
    for (size_t i = 0; i < shown; i++) {
        const struct rank *row = &ranking->rows.items[i];
        add_value_cells(table, text, row->values);
        if (has_cumulative(table))
            text_table_add(text, units_share(row->cumulative, table->totals[ranking->ranked]).text);
        add_name_cell(ranking, &labels, page, text, row->key);
    }
    table_free(&labels);
    if (shown == ranking->rows.count)
        return;
    int64_t rest[VALUE_COUNT] = {0};
    for (size_t i = shown; i < ranking->rows.count; i++)
        add_values(rest, ranking->rows.items[i].values);
    add_some_value_cells(table, text, rest, table->types.overlapping_values);
    if (has_cumulative(table))
        text_table_add(text, "");
    text_table_printf(text, "(%s more%s)", units_count((int64_t)(ranking->rows.count - shown)).text,
                      advice_for(table, rest));
}

static void add_tree_rows(const struct top *top, const struct top_table *table,
                          struct text_page *page, struct text_table *text)
{
    if (top->request->callers && !table->tree.has_stacks) {
        add_value_cells(table, text, (const int64_t[VALUE_COUNT]){0});
        text_table_add(text, "(no function matches --callers)");
    } else if (table->tree.rows.count == 0) {
        add_value_cells(table, text,
                        top->request->callers ? (const int64_t[VALUE_COUNT]){0} : table->totals);
        text_table_printf(text, "(no branch holds 1%%%s)", advice_for(table, table->totals));
    }
    index_array indents = {0};
    for (size_t i = 0; i < table->tree.rows.count; i++) {
        add_value_cells(table, text, table->tree.rows.items[i].values[AFTER]);
        describe_tree_row(page, text, &table->tree.rows.items[i], &indents);
    }
    free(indents.items);
}

static void write_table_text(const struct top *top, const struct top_table *table,
                             struct text_page *page)
{
    struct buffer title = {0};
    describe_group(&title, &top->selection, table->group);
    text_page_break(page);
    text_page_take_line(page, &title);
    if (top->request->grouping == BY_OBJECT) {
        object_rows_write_text(&table->objects, page);
        return;
    }

    struct text_table text = {0};
    struct measures measures = measures_of(&table->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        text_table_add_column(&text, measures.items[i]->heading, ALIGN_RIGHT);
        text_table_add_column(&text, "SHARE", ALIGN_RIGHT);
    }
    if (has_cumulative(table))
        text_table_add_column(&text, "WITH CALLEES", ALIGN_RIGHT);
    text_table_add_column(&text, describe_heading(table->rows_word).text, ALIGN_LEFT);
    (top->request->is_tree ? add_tree_rows : add_ranking_rows)(top, table, page, &text);
    add_value_cells(table, &text, table->totals);
    if (has_cumulative(table))
        text_table_add(&text, "");
    text_table_add(&text, "(total)");
    text_table_finish(&text, &page->out);
}

void top_write_text(const struct top *top, struct text_page *page)
{
    for (size_t i = 0; i < top->tables.count; i++) {
        write_table_text(top, &top->tables.items[i], page);
        page->shows_classes |= strcmp(top->tables.items[i].rows_word, "class") == 0 &&
                               java_heaps_are_stored(top->selection.trace);
    }
}

static void write_rank_json(const struct top_table *table, const struct rank *row,
                            struct json *json)
{
    const struct trace *trace = table->ranking.sites->trace;
    if (table->ranking.grouping == BY_THREAD) {
        const struct thread *thread = &trace->threads.items[row->key].row;
        json_integer(json, "tid", thread->tid);
        describe_known_json(json, "thread", thread->name);
        describe_process_json(json, trace, thread->process);
    } else if (table->ranking.grouping == BY_PROCESS) {
        describe_process_json(json, trace, row->key);
    } else {
        struct site_names names = ranking_names(&table->ranking, row->key);
        describe_site_json(json, &names);
    }
    measures_write_json(json, &table->types, row->values);
    if (has_cumulative(table))
        json_integer(json, "with_callees", row->cumulative);
}

static void write_table_json(const struct top *top, const struct top_table *table,
                             struct json *json)
{
    size_t count = top->request->is_tree ? table->tree.rows.count : table->ranking.rows.count;
    json_begin_object(json, NULL);
    describe_subject_json(json, table->group, &table->types);
    describe_group_json(json, "profiles", &top->selection, table->group);
    json_text(json, "by", table->rows_word);
    json_text(json, "ranked_by", table->types.items[table->types.shown].key);
    json_begin_object(json, "total");
    measures_write_json(json, &table->types, table->totals);
    json_end_object(json);
    if (top->request->grouping == BY_OBJECT) {
        object_rows_write_json(&table->objects, json);
        json_end_object(json);
        return;
    }
    json_integer(json, "row_count", (int64_t)count);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < request_rows(top->request, count); i++) {
        json_begin_object(json, NULL);
        if (top->request->is_tree) {
            describe_tree_row_json(json, &table->tree.rows.items[i]);
            measures_write_json(json, &table->types, table->tree.rows.items[i].values[AFTER]);
        } else {
            write_rank_json(table, &table->ranking.rows.items[i], json);
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void top_write_json(const struct top *top, struct json *json)
{
    json_begin_array(json, "tables");
    for (size_t i = 0; i < top->tables.count; i++)
        write_table_json(top, &top->tables.items[i], json);
    json_end_array(json);
}
