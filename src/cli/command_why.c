/* why: what keeps the instances of a Java class alive. */
#include "cli/ask.h"
#include "cli/command.h"

static enum exit_status run_why(const struct call *call, const struct t2p_options *options)
{
    struct inquiry inquiry = {0};
    struct error error = {0};
    bool ok = inquiry_begin(&inquiry, "why", call, options, 1, &error);
    inquiry.question.class_name = call_operand(call, 0);
    enum exit_status status = ok ? inquiry_run(&inquiry) : say_error(NULL, &error);
    inquiry_free(&inquiry);
    return status;
}

const struct command command_why = {
    .name = "why",
    .operands = "CLASS [TRACE]",
    .summary = "show what keeps the instances of a Java class alive",
    .least_operands = 1,
    .most_operands = 2,
    .options = OPTION(JAVA_HEAP) | OPTION(PID) | OPTION(PROCESS) | OPTION(DUMP) |
               OPTION(TIMESTAMPS) | OPTION(FROM) | OPTION(TO) | OPTION(PROGUARD_MAP) |
               LOADING_OPTIONS | OPTION(FAIL_ABOVE) | OPTION(LIMIT) | OPTION(JSON),
    .run = run_why,
};
