/* leaks: the sites whose live bytes keep growing, and what the others do instead. */
#include "cli/ask.h"
#include "cli/command.h"

static enum exit_status run_leaks(const struct call *call, const struct t2p_options *options)
{
    if (call->operands.count <= 1)
        return ask_and_print(call, options);
    struct error error = {0};
    error_record(&error, T2P_ERROR_USAGE, 0,
                 "leaks reads one input, not '%s' too; join a series of HPROF dumps with `cat "
                 "*.hprof | " PROGRAM_NAME " leaks`, or compare two traces with diff",
                 call_operand(call, 1));
    return say_error(NULL, &error);
}

const struct command command_leaks = {
    .name = "leaks",
    .operands = "[TRACE]",
    .summary = "find the sites whose memory keeps growing",
    .most_operands = SIZE_MAX, /* run_leaks has better advice for a second one */
    .options = OPTION(ALLOC) | OPTION(JAVA_HEAP) | OPTION(PID) | OPTION(PROCESS) | OPTION(HEAP) |
               OPTION(TIMESTAMPS) | OPTION(FROM) | OPTION(TO) | NAMING_OPTIONS | LOADING_OPTIONS |
               OPTION(SKIP) | OPTION(LIMIT) | OPTION(STACKS) | STACK_OPTIONS | OPTION(FAIL_ABOVE) |
               OPTION(JSON),
    .run = run_leaks,
};
