#include "cli/help.h"

enum {
    HELP_COLUMN = 30
};

static void append_options(struct buffer *out, uint64_t options)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_spec *spec = &option_table[id];
        if (!(options >> id & 1))
            continue;
        size_t start = out->size;
        buffer_append_text(out, "  ");
        if (spec->letter)
            buffer_printf(out, "-%c, ", spec->letter);
        buffer_printf(out, "--%s %s", spec->name, spec->value ? spec->value : "");
        buffer_printf(out, "%*s%s\n", HELP_COLUMN - (int)(out->size - start), "", spec->help);
    }
}

void help_append_program(struct buffer *out, const struct command *const *commands)
{
    buffer_append_text(
        out, "Usage: " PROGRAM_NAME " COMMAND [OPTION]... [TRACE]\n"
             "Shows where memory and time go, what leaks and what changed, and converts\n"
             "recordings for other tools. TRACE is a Perfetto trace, perf.data, a simpleperf\n"
             "report, an HPROF dump, a pprof profile, folded stacks or `perf script` text.\n"
             "\nCommands:\n");
    for (size_t i = 0; commands[i]; i++)
        buffer_printf(out, "  %-20s%s\n", commands[i]->name, commands[i]->summary);
    buffer_printf(out, "\nOptions of %s:\n", command_profile.name);
    append_options(out, command_profile.options | EVERY_COMMAND_OPTIONS | OPTION(VERSION));
    buffer_append_text(
        out, "\nWith no TRACE, or -, standard input is read.\n"
             "Exit status: 0 done, 1 failed or cannot tell, 2 wrong call, 3 above --fail-above.\n"
             "See `" PROGRAM_NAME " COMMAND --help` and `man " PROGRAM_NAME "`.\n");
}

void help_append_command(struct buffer *out, const struct command *command)
{
    buffer_printf(out, "Usage: " PROGRAM_NAME " %s [OPTION]... %s\n  %s\n\nOptions:\n",
                  command->name, command->operands, command->summary);
    append_options(out, command->options | EVERY_COMMAND_OPTIONS);
}
