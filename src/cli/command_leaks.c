/* leaks: the sites whose live bytes keep growing, and what the others do instead. */
#include "cli/ask.h"
#include "cli/command.h"

const struct command command_leaks = {
    .name = "leaks",
    .operands = "[TRACE]",
    .summary = "find the sites whose memory keeps growing",
    .most_operands = 1,
    .extra_operand_advice = "; join a series of HPROF dumps with `cat *.hprof | " PROGRAM_NAME
                            " leaks`, or compare two traces with diff",
    .options = OPTION(ALLOC) | OPTION(JAVA_HEAP) | OPTION(PID) | OPTION(PROCESS) | OPTION(HEAP) |
               OPTION(TIMESTAMPS) | OPTION(FROM) | OPTION(TO) | NAMING_OPTIONS | LOADING_OPTIONS |
               OPTION(SKIP) | OPTION(LIMIT) | OPTION(STACKS) | STACK_OPTIONS | OPTION(FAIL_ABOVE) |
               OPTION(JSON),
    .run = ask_and_print,
};
