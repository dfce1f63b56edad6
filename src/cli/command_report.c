/* report: one HTML file that shows the trace. */
#include <unistd.h>

#include "base/text.h"
#include "cli/ask.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"

#include "profile/selection_notes.h"
#include "profile/unnamed.h"
#include "report/report.h"

static bool check_destination(const struct call *call, struct error *error)
{
    const char *path = call_value(call, OPTION_OUTPUT);
    if (is_standard_stream(path) && isatty(STDOUT_FILENO))
        return wrong_call(error, "a report is a page for a browser; write it with -o report.html");
    return output_check(path, OUTPUT_TEXT, call, 1, error);
}

/* As request_select, but with no word of dumps that get no file: a report shows those too. */
static bool select_all_dumps(struct selection *selection, const struct t2p_converter *converter,
                             struct warnings *warnings, struct error *error)
{
    const struct trace *trace = &converter->trace;
    struct warnings of_files = {0};
    bool ok = filter_warnings(&converter->filter, trace, warnings, error) &&
              selection_build(selection, trace, &converter->filter, &of_files, error) &&
              selection_note_surprises(selection, warnings) &&
              (!trace->has_symbol_files || unnamed_libraries_warn(selection, warnings, error));
    warnings_free(&of_files);
    return ok;
}

static enum exit_status write_report(struct inquiry *inquiry, const char *path)
{
    struct selection selection = {0};
    struct sites sites = {0};
    struct warnings warnings = {0};
    struct error error = {0};
    struct report report = {text_base_name(inquiry->question.after_name), &selection, &warnings,
                            &sites};
    bool is_selected = select_all_dumps(&selection, inquiry->converter, &warnings, &error);
    bool ok = is_selected && sites_init(&sites, selection.trace, &inquiry->parsed.skips);
    if (ok) {
        struct output output;
        ok = output_open(&output, path, &error) && report_write(&report, &output.sink, &error) &&
             question_note_idle_skips(&inquiry->parsed, &warnings);
        ok = output_finish(&output, ok, &error);
    }
    say_warnings(&warnings, 0);
    warnings_free(&warnings);
    sites_free(&sites);
    selection_free(&selection);
    return ok ? EXIT_DONE : say_error(is_selected ? NULL : inquiry->question.after_name, &error);
}

static enum exit_status run_report(const struct call *call, const struct t2p_options *options)
{
    struct inquiry inquiry = {0};
    struct error error = {0};
    enum exit_status status =
        check_destination(call, &error) && inquiry_begin(&inquiry, "top", call, options, 0, &error)
            ? inquiry_load(&inquiry)
            : say_error(NULL, &error);
    if (status == EXIT_DONE)
        status = write_report(&inquiry, call_value(call, OPTION_OUTPUT));
    inquiry_free(&inquiry);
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
