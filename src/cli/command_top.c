/* top: where the memory or the time goes, as a ranking or as a tree. */
#include "cli/ask.h"
#include "cli/command.h"

const struct command command_top = {
    .name = "top",
    .operands = "[TRACE]",
    .summary = "show where the memory or the time goes",
    .most_operands = 1,
    .options = FILTER_OPTIONS | STACK_OPTIONS | NAMING_OPTIONS | LOADING_OPTIONS | SHAPE_OPTIONS |
               OPTION(SORT) | OPTION(FAIL_ABOVE) | OPTION(SKIP) | OPTION(LIMIT) | OPTION(VALUE) |
               OPTION(WEIGHTS) | OPTION(JSON),
    .run = ask_and_print,
};
