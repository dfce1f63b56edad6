/* report: one HTML file that shows the trace. */
#include <unistd.h>

#include "base/text.h"
#include "cli/answer.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "lib/options.h"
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

/* As converter_select, but with no word of dumps that get no file: a report shows those too. */
static bool select_all_dumps(struct t2p_converter *converter)
{
    struct selection *selection = &converter->selection;
    struct warnings of_files = {0};
    bool ok = selection_build(selection, &converter->trace, &converter->filter, &of_files,
                              &converter->error) &&
              selection_note_surprises(selection, &converter->warnings) &&
              (!options_name_symbol_files(&converter->options) ||
               unnamed_libraries_warn(selection, &converter->warnings, &converter->error));
    warnings_free(&of_files);
    return ok;
}

static bool write_report(struct answer *answer, struct source *source)
{
    struct report report = {
        .title = text_base_name(source->name),
        .selection = &source->converter->selection,
        .warnings = &answer->warnings,
        .sites = &source->sites,
    };
    struct output output;
    bool ok = output_open(&output, call_value(answer->call, OPTION_OUTPUT), &answer->error) &&
              report_write(&report, &output.sink, &answer->error);
    return output_finish(&output, ok, &answer->error);
}

static enum exit_status run_report(const struct call *call, const struct t2p_options *options)
{
    struct answer answer;
    bool ok = answer_begin(&answer, call, 0) && check_destination(call, &answer.error);
    struct source *source = ok ? answer_read(&answer, options) : NULL;
    ok = source && answer_adopt(&answer, source, select_all_dumps(source->converter)) &&
         write_report(&answer, source);
    return answer_finish(&answer, ok);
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
