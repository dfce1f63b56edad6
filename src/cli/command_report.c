/* report: one HTML file that shows the trace. */
#include <unistd.h>

#include "cli/ask.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "report/report.h"

#define COMPARISON_OPTIONS (OPTION(DUMP) | OPTION(BASE) | OPTION(NORMALIZE))

static bool check_call(const struct call *call, struct error *error)
{
    const char *path = call_value(call, OPTION_OUTPUT);
    if (call->operands.count < 2 && (call->given & COMPARISON_OPTIONS))
        return wrong_call(error, "a report of one trace shows every dump; --dump, --base and "
                                 "--normalize are for comparing two traces");
    if (is_standard_stream(path) && isatty(STDOUT_FILENO))
        return wrong_call(error, "a report is a page for a browser; write it with -o report.html");
    return output_check(path, OUTPUT_TEXT, call, call->operands.count < 2 ? 1 : 2, error);
}

static enum exit_status write_report(struct inquiry *inquiry, const char *path)
{
    const struct t2p_question *question = &inquiry->question;
    struct report_contents contents = {0};
    struct warnings warnings = {0};
    struct error error = {0};
    struct report report = {{question->before_name, question->after_name},
                            &contents,
                            &warnings,
                            &inquiry->converter->workers};
    bool is_found = report_contents_find(&contents, &inquiry->converter->trace,
                                         &inquiry->parsed.request, &warnings, &error);
    bool ok = is_found;
    if (ok) {
        struct output output;
        ok = output_open(&output, path, &error) && report_write(&report, &output.sink, &error) &&
             question_note_idle_skips(&inquiry->parsed, &warnings);
        ok = output_finish(&output, ok, &error);
    }
    say_warnings(&warnings, 0);
    warnings_free(&warnings);
    report_contents_free(&contents);
    /* With two traces, the error says which one it is about. */
    return ok ? EXIT_DONE
              : say_error(is_found || question->before ? NULL : question->after_name, &error);
}

static enum exit_status run_report(const struct call *call, const struct t2p_options *options)
{
    const char *question = call->operands.count == 2 ? "diff" : "top";
    struct inquiry inquiry = {0};
    struct error error = {0};
    enum exit_status status =
        check_call(call, &error) && inquiry_begin(&inquiry, question, call, options, 0, &error)
            ? inquiry_load(&inquiry)
            : say_error(NULL, &error);
    if (status == EXIT_DONE)
        status = write_report(&inquiry, call_value(call, OPTION_OUTPUT));
    inquiry_free(&inquiry);
    return status;
}

const struct command command_report = {
    .name = "report",
    .operands = "[TRACE [LATER_TRACE]]",
    .summary = "write one HTML page with leaks, timelines and flame graphs",
    .most_operands = 2,
    .options = (FILTER_OPTIONS & ~OPTION(TIMESTAMPS)) | STACK_OPTIONS | COMPARISON_OPTIONS |
               NAMING_OPTIONS | LOADING_OPTIONS | OPTION(SKIP) | OPTION(NO_ANNOTATIONS) |
               OPTION(OUTPUT),
    .run = run_report,
};
