/* diff: what changed between two dumps of one trace, or between two traces. */
#include "cli/ask.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"

#define TABLE_OPTIONS (SHAPE_OPTIONS | OPTION(SKIP) | OPTION(LIMIT) | OPTION(JSON))
#define PROFILE_OPTIONS (OPTION(NO_GZIP) | OPTION(SAMPLE_NAMES))

static bool check_destination(const struct call *call, struct error *error)
{
    const char *path = call_value(call, OPTION_OUTPUT);
    if (!path)
        return !(call->given & PROFILE_OPTIONS) ||
               wrong_call(error, "--no-gzip and --sample-names are for the profile that -o writes");
    if (is_standard_stream(path) && (call->given & TABLE_OPTIONS))
        return wrong_call(error,
                          "-o - prints no table, so the options that shape one do not go with it");
    return output_check(path, OUTPUT_BINARY, call, call->operands.count, error);
}

/* The file of -o, which keeps its own error since that names it. */
struct profile_file {
    struct output output;
    struct error error;
};

static int write_profile(void *context, const void *data, size_t size)
{
    struct profile_file *file = context;
    return sink_write(&file->output.sink, (struct span){data, size}, &file->error) ? 0 : -1;
}

/* The file takes its name only once the table is out. */
static enum exit_status run_with_profile(struct inquiry *inquiry, const char *path)
{
    struct profile_file file = {0};
    inquiry->question.write = write_profile;
    inquiry->question.write_context = &file;
    enum exit_status status = inquiry_load(inquiry);
    if (status != EXIT_DONE)
        return status;
    struct t2p_answer *answer = output_open(&file.output, path, &file.error)
                                    ? t2p_converter_ask(inquiry->converter, &inquiry->question)
                                    : NULL;
    if (answer && is_standard_stream(path))
        answer->text = "";
    status =
        file.error.status != T2P_OK ? say_error(NULL, &file.error) : inquiry_print(inquiry, answer);
    bool is_wanted = status == EXIT_DONE || status == EXIT_GATE_TRIPPED;
    if (!output_finish(&file.output, is_wanted, &file.error) && is_wanted)
        status = say_error(NULL, &file.error);
    t2p_answer_destroy(answer);
    return status;
}

static enum exit_status run_diff(const struct call *call, const struct t2p_options *given)
{
    const char *path = call_value(call, OPTION_OUTPUT);
    struct t2p_options options = *given;
    if (path && output_names_raw_pprof(path))
        options.flags |= T2P_NO_GZIP;
    struct inquiry inquiry = {0};
    struct error error = {0};
    enum exit_status status;
    if (!check_destination(call, &error) ||
        !inquiry_begin(&inquiry, "diff", call, &options, 0, &error))
        status = say_error(NULL, &error);
    else
        status = path ? run_with_profile(&inquiry, path) : inquiry_run(&inquiry);
    inquiry_free(&inquiry);
    return status;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "TRACE [LATER_TRACE]",
    .summary = "show what changed between two dumps, or two traces",
    .least_operands = 1,
    .most_operands = 2,
    .options = FILTER_OPTIONS | STACK_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS | TABLE_OPTIONS |
               PROFILE_OPTIONS | OPTION(BASE) | OPTION(NORMALIZE) | OPTION(FAIL_ABOVE) |
               OPTION(VALUE) | OPTION(WEIGHTS) | OPTION(OUTPUT),
    .run = run_diff,
};
