/* info: what a trace holds, and how far it can be trusted. */
#include "cli/ask.h"
#include "cli/command.h"

const struct command command_info = {
    .name = "info",
    .operands = "[TRACE]",
    .summary = "list a trace's processes, heaps and dumps, and its health",
    .most_operands = 1,
    .options = FILTER_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS | OPTION(JSON),
    .run = ask_and_print,
};
