#include "database/query_result.h"

#include <math.h>

#include "base/text.h"
#include "output/csv.h"
#include "output/json.h"
#include "output/table.h"

/* A table is aligned in blocks of about this much text, so that it needs no more memory. */
enum {
    TABLE_BLOCK_BYTES = 1 << 20
};

struct printer {
    const struct query *query;
    enum result_format format;
    const struct sink *sink;
    struct buffer out;
    struct buffer text, escaped; /* of one value */
    struct json json;
    struct text_table table;
};

static bool is_number(const struct query_value *value)
{
    return value->type == QUERY_INTEGER || (value->type == QUERY_REAL && isfinite(value->real));
}

/* Valid until the next call. */
static const char *text_of(struct printer *printer, const struct query_value *value)
{
    if (is_number(value))
        return (const char *)value->bytes.data;
    printer->text.size = 0;
    if (value->type == QUERY_BLOB)
        text_append_hex(&printer->text, value->bytes);
    else
        text_append_repaired(&printer->text, value->bytes);
    const char *text = buffer_text(&printer->text);
    printer->out.failed |= printer->text.failed;
    return text;
}

static void add_csv_field(struct printer *printer, size_t column, const struct query_value *value)
{
    const char *text = text_of(printer, value);
    if (printer->format == RESULT_CSV_FOR_TERMINAL) {
        printer->escaped.size = 0;
        text_append_escaped(&printer->escaped, text);
        text = buffer_text(&printer->escaped);
        printer->out.failed |= printer->escaped.failed;
    }
    if (is_number(value))
        buffer_append_text(&printer->out, text);
    else if (value->type != QUERY_NULL || printer->query->column_count == 1)
        csv_append_text(&printer->out, text); /* readers skip an empty line */
    buffer_append_text(&printer->out, column + 1 < printer->query->column_count ? "," : "\n");
}

static void add_json_member(struct printer *printer, size_t column, const struct query_value *value)
{
    const char *key = printer->query->column_names[column];
    if (column == 0)
        json_begin_object(&printer->json, NULL);
    if (value->type == QUERY_NULL)
        json_null(&printer->json, key);
    else if (value->type == QUERY_INTEGER)
        json_integer(&printer->json, key, value->integer);
    else if (value->type == QUERY_REAL)
        json_real(&printer->json, key, value->real);
    else if (value->type == QUERY_TEXT)
        json_span(&printer->json, key, value->bytes);
    else
        json_text(&printer->json, key, text_of(printer, value));
    if (column + 1 == printer->query->column_count)
        json_end_object(&printer->json);
}

static void add_table_cell(struct printer *printer, size_t column, const struct query_value *value)
{
    text_table_add(&printer->table, text_of(printer, value));
    if (!printer->table.text.failed && value->type != QUERY_NULL && !is_number(value))
        printer->table.columns.items[column].alignment = ALIGN_LEFT;
}

static bool print_row(void *context, const struct query_value *row, struct error *error)
{
    struct printer *printer = context;
    for (size_t i = 0; i < printer->query->column_count; i++) {
        if (printer->format == RESULT_TABLE)
            add_table_cell(printer, i, &row[i]);
        else if (printer->format == RESULT_JSON)
            add_json_member(printer, i, &row[i]);
        else
            add_csv_field(printer, i, &row[i]);
    }
    if (printer->table.text.size + printer->table.cells.count > TABLE_BLOCK_BYTES)
        text_table_flush(&printer->table, &printer->out);
    return !printer->table.text.failed && sink_drain_if_full(printer->sink, &printer->out, error);
}

static void print_heading(struct printer *printer)
{
    if (printer->format == RESULT_JSON) {
        json_begin_array(&printer->json, NULL);
        return;
    }
    for (size_t i = 0; i < printer->query->column_count; i++) {
        const char *name = printer->query->column_names[i];
        if (printer->format == RESULT_TABLE)
            text_table_add_column(&printer->table, name, ALIGN_RIGHT);
        else
            add_csv_field(printer, i,
                          &(struct query_value){.type = QUERY_TEXT, .bytes = span_of_text(name)});
    }
}

bool query_result_check(const struct query *query, enum result_format format, struct error *error)
{
    for (size_t i = 0; format == RESULT_JSON && i < query->column_count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(query->column_names[i], query->column_names[earlier]) == 0)
                return fail(error, T2P_ERROR_USAGE,
                            "two columns are named %s, and JSON would keep only one; give the "
                            "other a name with AS",
                            query->column_names[i]);
        }
    }
    return true;
}

bool query_result_write(struct query *query, enum result_format format, const struct sink *sink,
                        struct error *error)
{
    struct printer printer = {.query = query, .format = format, .sink = sink};
    printer.json = (struct json){.out = &printer.out, .indented_depth = 1};
    print_heading(&printer);
    bool ok = query_run(query, print_row, &printer, error);
    if (format == RESULT_JSON)
        json_end_array(&printer.json);
    text_table_finish(&printer.table, &printer.out);
    ok = ok && sink_drain(sink, &printer.out, error);
    buffer_free(&printer.out);
    buffer_free(&printer.text);
    buffer_free(&printer.escaped);
    return ok;
}
