/* text, systrace, ctrace and json: the trace itself in another format. */
#include <errno.h>

#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "timeline/descriptor.h"
#include "timeline/timeline.h"

/* Reads a little past the limit, so that the descriptor's reader refuses what is too large. */
static bool read_descriptor(struct input *input, struct buffer *bytes, struct error *error)
{
    enum {
        STEP_BYTES = 64 << 10
    };
    for (ptrdiff_t count = 1; count > 0 && bytes->size <= DESCRIPTOR_MAX_BYTES;) {
        uint8_t *room = buffer_room(bytes, STEP_BYTES);
        count = room ? input_read(input, room, STEP_BYTES) : 0;
        if (count < 0)
            return fail_errno(error, errno, "cannot read");
        bytes->size += (size_t)count;
    }
    return !bytes->failed;
}

static enum exit_status add_descriptor(struct trace_schema *schema, const char *path)
{
    struct error error = {0};
    struct input input;
    struct buffer bytes = {0};
    bool ok = input_open(&input, path, &error) && read_descriptor(&input, &bytes, &error) &&
              trace_schema_add_user_set(schema, buffer_span(&bytes), &error);
    enum exit_status status = ok ? EXIT_DONE : say_error(input.name, &error);
    if (error.status == T2P_ERROR_BAD_INPUT)
        say_note("make a descriptor with `protoc --include_imports -o FILE NAME.proto`");
    input_close(&input);
    buffer_free(&bytes);
    return status;
}

static enum exit_status convert(struct timeline_job job, const struct call *call)
{
    struct error error = {0};
    struct input input;
    if (!input_open(&input, call_operand(call, 0), &error) ||
        !input_check_has_packets(&input, &error)) {
        input_close(&input);
        return say_error(input.name, &error);
    }
    /* The progress line would be drawn over the text, or over the pager that shows it. */
    if (job.mode == TIMELINE_TEXT && is_standard_stream(call_operand(call, 1)))
        progress_stop();
    struct output output;
    job.input = input_bytes(&input);
    job.sink = &output.sink;
    bool ok = output_open(&output, call_operand(call, 1), &error) && timeline_convert(&job, &error);
    progress_clear();
    say_warnings(job.warnings, 0);
    ok = output_finish(&output, ok, &error);
    input_close(&input);
    return ok ? EXIT_DONE : say_error(job.input_is_at_fault ? input.name : NULL, &error);
}

static bool read_options(struct timeline_job *job, const struct call *call, struct error *error)
{
    size_t end;
    if (!call_choice(call, OPTION_TRUNCATE, (const char *const[]){"start", "end", NULL}, &end,
                     error))
        return false;
    if (call_has(call, OPTION_TRUNCATE))
        job->keep = end ? KEEP_END : KEEP_START;
    job->kept_lines = TIMELINE_TRUNCATED_LINES;
    job->skips_unknown = call_has(call, OPTION_SKIP_UNKNOWN);
    return output_check(call_operand(call, 1),
                        job->mode == TIMELINE_CTRACE ? OUTPUT_BINARY : OUTPUT_TEXT, call, 1, error);
}

static enum exit_status run_mode(enum timeline_mode mode, const struct call *call,
                                 const struct t2p_options *options)
{
    struct trace_schema schema;
    struct workers workers;
    struct warnings warnings = {0};
    struct timeline_job job = {.mode = mode,
                               .schema = &schema,
                               .workers = &workers,
                               .warnings = &warnings,
                               .is_strict = options->flags & T2P_STRICT};
    workers_init(&workers, options->jobs);
    struct error error = {0};
    enum exit_status status = trace_schema_init(&schema, &error) && read_options(&job, call, &error)
                                  ? EXIT_DONE
                                  : say_error(NULL, &error);
    size_t at = 0;
    for (const char *path;
         status == EXIT_DONE && (path = call_next_value(call, OPTION_DESCRIPTOR, &at));)
        status = add_descriptor(&schema, path);
    if (status == EXIT_DONE)
        status = convert(job, call);
    warnings_free(&warnings);
    trace_schema_free(&schema);
    return status;
}

static enum exit_status run_text(const struct call *call, const struct t2p_options *options)
{
    return run_mode(TIMELINE_TEXT, call, options);
}

static enum exit_status run_systrace(const struct call *call, const struct t2p_options *options)
{
    return run_mode(TIMELINE_SYSTRACE, call, options);
}

static enum exit_status run_ctrace(const struct call *call, const struct t2p_options *options)
{
    return run_mode(TIMELINE_CTRACE, call, options);
}

static enum exit_status run_json(const struct call *call, const struct t2p_options *options)
{
    return run_mode(TIMELINE_JSON, call, options);
}

#define EVENT_OPTIONS (LOADING_OPTIONS | OPTION(DESCRIPTOR) | OPTION(TRUNCATE) | OPTION(FULL_SORT))

const struct command command_text = {
    .name = "text",
    .operands = "[TRACE [OUTPUT]]",
    .summary = "print the packets in protobuf's text format",
    .most_operands = 2,
    .options = LOADING_OPTIONS | OPTION(DESCRIPTOR) | OPTION(SKIP_UNKNOWN),
    .run = run_text,
};

const struct command command_systrace = {
    .name = "systrace",
    .operands = "[TRACE [OUTPUT]]",
    .summary = "print the kernel's and atrace's events in ftrace's text form",
    .most_operands = 2,
    .options = EVENT_OPTIONS,
    .run = run_systrace,
};

const struct command command_ctrace = {
    .name = "ctrace",
    .operands = "[TRACE [OUTPUT]]",
    .summary = "write the same as systrace, compressed",
    .most_operands = 2,
    .options = EVENT_OPTIONS,
    .run = run_ctrace,
};

const struct command command_json = {
    .name = "json",
    .operands = "[TRACE [OUTPUT]]",
    .summary = "print the track and kernel events in Chrome's JSON format",
    .most_operands = 2,
    .options = EVENT_OPTIONS,
    .run = run_json,
};
