#include "output/diff.h"

#include "output/describe.h"
#include "output/java_rows.h"
#include "output/measures.h"

/* One table on its way to a page. */
struct writer {
    const struct request *request;
    const struct diff_table *table;
    struct text_page *page;
    struct text_table text;
    bool shows_noise;
    unsigned blank_values; /* a bit for each value that the next row leaves blank */
};

/* With --normalize the cells are shares, and a change is in points of the total. */
static struct figure figure_of(const struct writer *writer, const struct sample_type *type,
                               int64_t amount)
{
    const struct change *total = &writer->table->total;
    if (writer->request->normalizes && total->values[BEFORE][type->value] > 0 &&
        total->values[AFTER][type->value] > 0)
        return units_share(amount, total->values[AFTER][type->value]);
    return sample_type_figure(type, amount);
}

static void add_value_cells(struct writer *writer, const int64_t *before, const int64_t *after,
                            bool is_noise)
{
    struct measures measures = measures_of(&writer->table->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        const struct sample_type *type = measures.items[i];
        if (writer->blank_values >> type->value & 1) {
            for (int cell = 0; cell < 3; cell++)
                text_table_add(&writer->text, "");
            continue;
        }
        int64_t change = change_between(before[type->value], after[type->value]);
        text_table_add(&writer->text, figure_of(writer, type, before[type->value]).text);
        text_table_add(&writer->text, figure_of(writer, type, after[type->value]).text);
        text_table_printf(
            &writer->text, "%s%s%s", is_noise && i == 0 ? "~" : "",
            change > 0   ? "+"
            : change < 0 ? "-"
                         : "",
            figure_of(writer, type, change < 0 ? change_between(change, 0) : change).text);
    }
    writer->shows_noise |= is_noise;
    writer->blank_values = 0;
}

static void add_change_rows(struct writer *writer)
{
    enum grouping grouping = writer->request->grouping;
    const change_array *changes = &writer->table->changes;
    size_t shown = request_rows(writer->request, changes->count);
    int64_t rest[SIDE_COUNT][VALUE_COUNT] = {0};
    for (size_t i = 0; i < changes->count; i++) {
        const struct change *change = &changes->items[i];
        if (i >= shown) {
            add_values(rest[BEFORE], change->values[BEFORE]);
            add_values(rest[AFTER], change->values[AFTER]);
            continue;
        }
        add_value_cells(writer, change->values[BEFORE], change->values[AFTER], change->is_noise);
        if (grouping == BY_THREAD || grouping == BY_PROCESS)
            text_table_add(&writer->text,
                           change->names.function[0] ? change->names.function : "(no name)");
        else if (grouping == BY_LIBRARY && change->names.library[0])
            text_table_add(&writer->text, change->names.library);
        else
            describe_site(writer->page, &writer->text, "", &change->names);
    }
    if (shown < changes->count) {
        writer->blank_values = writer->table->types.overlapping_values;
        add_value_cells(writer, rest[BEFORE], rest[AFTER], false);
        text_table_printf(&writer->text, "(%s more)",
                          units_count((int64_t)(changes->count - shown)).text);
    }
}

static void add_tree_rows(struct writer *writer)
{
    const struct tree *tree = &writer->table->tree;
    index_array indents = {0};
    for (size_t i = 0; i < tree->rows.count; i++) {
        const struct tree_row *row = &tree->rows.items[i];
        add_value_cells(writer, row->values[BEFORE], row->values[AFTER],
                        diff_tree_row_is_noise(writer->table, row));
        describe_tree_row(writer->page, &writer->text, row, &indents);
    }
    free(indents.items);
}

static const char *total_label(const struct writer *writer)
{
    const struct diff_table *table = writer->table;
    if (writer->request->callers && !table->tree.has_stacks)
        return "(total; no function matches --callers)";
    if (table->changes.count == 0 && table->tree.rows.count == 0)
        return "(total; nothing changed)";
    return writer->request->is_tree && table->tree.rows.count == 0
               ? "(total; no branch holds 1% of the change)"
               : "(total)";
}

static void write_table_text(const struct diff *diff, const struct diff_table *table,
                             struct text_page *page)
{
    text_page_break(page);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
        struct buffer title = {0};
        comparison_describe_side(&title, &diff->comparison, table->pair, side);
        text_page_take_line(page, &title);
    }
    struct writer writer = {.request = diff->request, .table = table, .page = page};
    struct text_table *text = &writer.text;
    struct measures measures = measures_of(&table->types, false);
    for (size_t i = 0; i < measures.count; i++) {
        text_table_add_column(text, measures.items[i]->heading, ALIGN_RIGHT);
        text_table_add_column(text, "", ALIGN_RIGHT);
        text_table_add_column(text, "", ALIGN_RIGHT);
    }
    text_table_add_column(text, "", ALIGN_LEFT);
    for (size_t i = 0; i < measures.count; i++) {
        text_table_add(text, "BEFORE");
        text_table_add(text, "AFTER");
        text_table_add(text, "CHANGE");
    }
    text_table_add(text, describe_heading(table->rows_word).text);
    (diff->request->is_tree ? add_tree_rows : add_change_rows)(&writer);
    add_value_cells(&writer, table->total.values[BEFORE], table->total.values[AFTER],
                    table->total.is_noise);
    text_table_add(text, total_label(&writer));
    text_table_finish(text, &page->out);
    if (table->has_java_growth)
        holders_write_text(&table->java_growth, table->changes.items,
                           request_rows(diff->request, table->changes.count), page);
    if (writer.shows_noise)
        text_page_line(page, "~ sampling alone can explain this change");
}

void diff_write_text(const struct diff *diff, struct text_page *page)
{
    for (size_t i = 0; i < diff->tables.count; i++)
        write_table_text(diff, &diff->tables.items[i], page);
}

static void write_values_json(const struct diff_table *table, const int64_t *before,
                              const int64_t *after, struct json *json)
{
    struct measures measures = measures_of(&table->types, true);
    for (size_t i = 0; i < measures.count; i++) {
        enum value value = measures.items[i]->value;
        json_begin_object(json, measures.items[i]->key);
        json_integer(json, side_words[BEFORE], before[value]);
        json_integer(json, side_words[AFTER], after[value]);
        json_integer(json, "change", change_between(before[value], after[value]));
        if (table->sampling.scales)
            json_real(json, "scale", table->scales[value]);
        json_end_object(json);
    }
}

static void write_row_json(const struct request *request, const struct diff_table *table,
                           size_t index, struct json *json)
{
    if (request->is_tree) {
        const struct tree_row *row = &table->tree.rows.items[index];
        describe_tree_row_json(json, row);
        write_values_json(table, row->values[BEFORE], row->values[AFTER], json);
        json_bool(json, "within_noise", diff_tree_row_is_noise(table, row));
        return;
    }
    const struct change *change = &table->changes.items[index];
    if (request->grouping == BY_THREAD || request->grouping == BY_PROCESS)
        describe_known_json(json, table->rows_word, change->names.function);
    else
        describe_site_json(json, &change->names);
    write_values_json(table, change->values[BEFORE], change->values[AFTER], json);
    json_bool(json, "within_noise", change->is_noise);
    if (table->has_java_growth)
        holder_write_json(&table->java_growth, change->names.function, json);
}

static void write_table_json(const struct diff *diff, const struct diff_table *table,
                             struct json *json)
{
    size_t count = diff->request->is_tree ? table->tree.rows.count : table->changes.count;
    json_begin_object(json, NULL);
    describe_subject_json(json, table->pair.groups[AFTER], &table->types);
    for (enum side side = BEFORE; side < SIDE_COUNT; side++)
        describe_group_json(json, side_words[side], &diff->comparison.sides[side].selection,
                            table->pair.groups[side]);
    json_text(json, "by", table->rows_word);
    json_text(json, "ranked_by", table->types.items[table->types.shown].key);
    json_begin_object(json, "total");
    write_values_json(table, table->total.values[BEFORE], table->total.values[AFTER], json);
    json_end_object(json);
    json_bool(json, "total_within_noise", table->total.is_noise);
    json_integer(json, "row_count", (int64_t)count);
    json_begin_array(json, "rows");
    for (size_t i = 0; i < request_rows(diff->request, count); i++) {
        json_begin_object(json, NULL);
        write_row_json(diff->request, table, i, json);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

void diff_write_json(const struct diff *diff, struct json *json)
{
    json_begin_array(json, "tables");
    for (size_t i = 0; i < diff->tables.count; i++)
        write_table_json(diff, &diff->tables.items[i], json);
    json_end_array(json);
}
