/* report: one HTML file that shows the trace. */
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/load.h"
#include "cli/output.h"
#include "output/report/report.h"
#include "profile/selection_notes.h"
#include "profile/unnamed.h"

static bool add_skips(skip_patterns *skips, const struct call *call, struct error *error)
{
    size_t at = 0;
    for (const char *text; (text = call_next_value(call, OPTION_SKIP, &at));) {
        if (!skip_patterns_add(skips, text, error))
            return false;
    }
    return true;
}

/* A selection warns of dumps that get no file, but a report shows those too. */
static bool select_sources(struct t2p_converter *converter)
{
    struct selection *selection = &converter->selection;
    struct warnings of_files = {0};
    size_t said = string_pool_count(&converter->warnings.lines);
    bool ok = selection_build(selection, &converter->catalog, &converter->options, &of_files,
                              &converter->error) &&
              selection_note_surprises(selection, &converter->warnings) &&
              unnamed_libraries_warn(selection, &converter->warnings, &converter->error);
    warnings_free(&of_files);
    say_warnings(&converter->warnings, said);
    return ok;
}

static bool write_report(struct t2p_converter *converter, const struct call *call,
                         skip_patterns *skips)
{
    const char *trace = call_operand(call, 0);
    struct sites sites;
    struct report report = {
        .title = is_standard_stream(trace) ? "standard input" : text_base_name(trace),
        .selection = &converter->selection,
        .warnings = &converter->warnings,
        .sites = &sites,
    };
    bool ok = sites_init(&sites, &converter->catalog, skips);
    if (ok) {
        struct output output;
        ok = output_open(&output, call_value(call, OPTION_OUTPUT), &converter->error) &&
             report_write(&report, &output.sink, &converter->error);
        ok = output_finish(&output, ok, &converter->error);
    }
    sites_free(&sites);
    return ok;
}

static bool check_destination(const struct call *call, struct error *error)
{
    const char *path = call_value(call, OPTION_OUTPUT);
    if (is_standard_stream(path) && isatty(STDOUT_FILENO))
        return wrong_call(error, "a report is a page for a browser; write it with -o report.html");
    return output_check(path, OUTPUT_TEXT, call, 1, error);
}

static enum exit_status run_report(const struct call *call, const struct t2p_options *options)
{
    struct error error = {0};
    skip_patterns skips = {0};
    struct t2p_converter *converter = NULL;
    enum exit_status status =
        check_destination(call, &error) && add_skips(&skips, call, &error)
            ? load_trace(call_operand(call, 0), options, CONVERTER_READ, &converter)
            : say_error(NULL, &error);
    if (status == EXIT_DONE &&
        !(select_sources(converter) && write_report(converter, call, &skips)))
        status = say_error(NULL, &converter->error);
    t2p_converter_destroy(converter);
    skip_patterns_free(&skips);
    return status;
}

const struct command command_report = {
    .name = "report",
    .operands = "[TRACE]",
    .summary = "write one HTML page with leaks, timelines and flame graphs",
    .most_operands = 1,
    .options = (FILTER_OPTIONS & ~(OPTION(DUMP) | OPTION(TIMESTAMPS))) | NAMING_OPTIONS |
               LOADING_OPTIONS | OPTION(SKIP) | OPTION(NO_ANNOTATIONS) | OPTION(OUTPUT),
    .run = run_report,
};
