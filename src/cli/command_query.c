/* query: runs one SQL statement on the tables that export-db would write. */
#include <unistd.h>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/output.h"
#include "database/export.h"
#include "database/query_result.h"

static enum result_format format_of(const struct call *call)
{
    if (call_has(call, OPTION_CSV))
        return isatty(STDOUT_FILENO) ? RESULT_CSV_FOR_TERMINAL : RESULT_CSV;
    return call_has(call, OPTION_JSON) ? RESULT_JSON : RESULT_TABLE;
}

static enum exit_status fill_tables(const struct query *query, const char *path,
                                    const struct t2p_options *options)
{
    struct t2p_converter *converter;
    struct error error = {0};
    enum exit_status status = load_trace(path, options, CONVERTER_FILTERED, &converter);
    if (status == EXIT_DONE &&
        !database_rows_write(query->database, &converter->filtered, query->tables, &error))
        status = say_error(NULL, &error);
    t2p_converter_destroy(converter);
    return status;
}

static enum exit_status print_result(struct query *query, enum result_format format)
{
    struct output output;
    struct error error = {0};
    bool ok = output_open(&output, NULL, &error) &&
              query_result_write(query, format, &output.sink, &error);
    return output_finish(&output, ok, &error) ? EXIT_DONE : say_error(NULL, &error);
}

static enum exit_status run_query(const struct call *call, const struct t2p_options *options)
{
    struct database database = {0};
    struct query query = {0};
    struct error error = {0};
    enum result_format format = format_of(call);
    bool is_ready = call_check_exclusive(call, OPTION(JSON) | OPTION(CSV), &error) &&
                    database_create(&database, NULL, NULL, &error) &&
                    query_prepare(&query, &database, call_operand(call, 1), &error) &&
                    query_result_check(&query, format, &error);
    enum exit_status status =
        is_ready ? fill_tables(&query, call_operand(call, 0), options) : say_error(NULL, &error);
    if (status == EXIT_DONE)
        status = print_result(&query, format);
    query_free(&query);
    database_free(&database);
    return status;
}

const struct command command_query = {
    .name = "query",
    .operands = "TRACE SQL",
    .summary = "run an SQL statement on the tables of trace_to_text(5)",
    .least_operands = 2,
    .most_operands = 2,
    .options = OPTION(JSON) | OPTION(CSV) | FILTER_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS,
    .run = run_query,
};
