/* export-db: writes the trace's tables as an SQLite database. */
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/output.h"
#include "database/export.h"

/* SQLite would apply an earlier database's journal to the new one, and so ruin it. */
static bool check_no_journal(const char *path, struct error *error)
{
    static const char *const endings[] = {"-journal", "-wal"};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(endings); i++) {
        struct buffer name = {0};
        buffer_printf(&name, "%s%s", path, endings[i]);
        struct stat status;
        if (stat(buffer_text(&name), &status) == 0 && status.st_size > 0)
            ok = fail(error, T2P_ERROR_IO,
                      "will not write %s while %s is there; close the program that has the "
                      "database open, or choose another name",
                      path, buffer_text(&name));
        ok = ok && !name.failed;
        buffer_free(&name);
    }
    return ok;
}

static bool write_database(const struct filtered_rows *filtered, const struct output *output,
                           struct error *error)
{

    const char *path = output->file.temporary_path;
    const struct sink *sink = &output->sink;
    struct database database = {0};
    bool ok = (path ? check_no_journal(output->file.path, error) &&
                          database_create(&database, path, sink->name, error)
                    : database_create_for_stream(&database, error)) &&
              database_rows_write(&database, filtered, ALL_DATABASE_TABLES, error) &&
              database_commit(&database, error) &&
              (path || database_copy_out(&database, sink->write, sink->context, sink->name, error));
    database_free(&database);
    return ok;
}

static enum exit_status run_export_db(const struct call *call, const struct t2p_options *options)
{
    const char *path = call_operand(call, 1);
    struct error error = {0};
    if (!output_check(path, OUTPUT_BINARY, call, 1, &error))
        return say_error(NULL, &error);

    struct t2p_converter *converter;
    enum exit_status status =
        load_trace(call_operand(call, 0), options, CONVERTER_FILTERED, &converter);
    if (status == EXIT_DONE) {
        struct output output;
        bool ok = output_open(&output, path, &error) &&
                  write_database(&converter->filtered, &output, &error);
        if (!output_finish(&output, ok, &error))
            status = say_error(NULL, &error);
    }
    t2p_converter_destroy(converter);
    return status;
}

const struct command command_export_db = {
    .name = "export-db",
    .operands = "TRACE FILE",
    .summary = "write an SQLite database, which other commands take in place of the trace",
    .least_operands = 2,
    .most_operands = 2,
    .options = FILTER_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS,
    .run = run_export_db,
};
