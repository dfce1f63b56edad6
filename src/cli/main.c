/* Finds the command, checks the call against it, and runs it. */
#include <fcntl.h>
#include <unistd.h>

#include "base/platform.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/read_files.h"
#include "cli/settings.h"
#include "cli/signals.h"

/* In the order of --help. */
static const struct command *const commands[] = {
    &command_profile,
    &command_info,
    &command_top,
    &command_leaks,
    &command_diff,
    &command_why,
    &command_report,
    &command_query,
    &command_export_db,
    &command_hprof,
    &command_java_heap_profile,
    &command_symbolize,
    &command_deobfuscate,
    &command_bundle,
    &command_decompress_packets,
    &command_text,
    &command_systrace,
    &command_ctrace,
    &command_json,
    NULL,
};

static bool find_command(const char *name, const struct command **command, struct error *error)
{
    static const char *const perfetto_modes[] = {"firefox", "binary"};
    for (size_t i = 0; commands[i]; i++) {
        *command = commands[i];
        if (strcmp(name, commands[i]->name) == 0)
            return true;
    }
    *error = (struct error){0}; /* this matters more than an option that is unknown */
    for (size_t i = 0; i < COUNT_OF(perfetto_modes); i++) {
        if (strcmp(name, perfetto_modes[i]) == 0)
            return wrong_call(error,
                              "the mode %s is not one that this program has; use Perfetto's "
                              "traceconv or trace_processor_shell",
                              name);
    }
    return wrong_call(error,
                      "unknown command '%s'; try `" PROGRAM_NAME
                      " profile TRACE`, or see " PROGRAM_NAME " --help",
                      name);
}

static const char *advice_on_extra_operand(const struct command *command)
{
    if (command->extra_operand_advice)
        return command->extra_operand_advice;
    return command->options & OPTION(OUTPUT) ? "; name an output file with -o" : "";
}

static bool check_call(const struct call *call, const struct command *command, struct error *error)
{
    for (size_t i = 0; i < call->options.count; i++) {
        enum option_id id = call->options.items[i].id;
        if (!((command->options | EVERY_COMMAND_OPTIONS) >> id & 1))
            return wrong_call(error, "--%s does not apply to %s; see " PROGRAM_NAME " %s --help",
                              option_table[id].name, command->name, command->name);
    }
    if (call->operands.count > command->most_operands)
        return wrong_call(error, "'%s' is one word too many after '%s': %s takes %s%s",
                          call->operands.items[command->most_operands],
                          call->operands.items[command->most_operands - 1], command->name,
                          command->operands, advice_on_extra_operand(command));
    return call->operands.count >= command->least_operands ||
           wrong_call(error, "%s needs %s", command->name, command->operands);
}

static enum exit_status print_help_or_version(const struct call *call,
                                              const struct command *command)
{
    struct buffer text = {0};
    if (call_has(call, OPTION_VERSION))
        buffer_printf(&text, PROGRAM_NAME " %s\n", t2p_version());
    else if (command)
        help_append_command(&text, command);
    else
        help_append_program(&text, commands);
    struct error error = {0};
    return output_print(&text, &error) ? EXIT_DONE : say_error(NULL, &error);
}

static enum exit_status run(struct call *call, struct settings *settings, int argc, char **argv)
{
    struct error error = {0};
    const struct command *command = NULL;
    bool is_parsed = call_parse(call, argc, argv, &error);
    if ((call->command_name && (is_parsed || error.status == T2P_ERROR_USAGE) &&
         !find_command(call->command_name, &command, &error)) ||
        !is_parsed)
        return say_error(NULL, &error);
    if (call_has(call, OPTION_QUIET))
        say_no_warnings();
    if (call->given & (OPTION(HELP) | OPTION(VERSION)))
        return print_help_or_version(call, command);
    if (!command)
        error_record(&error, T2P_ERROR_USAGE, 0,
                     "no command; usage: " PROGRAM_NAME " profile TRACE, or see " PROGRAM_NAME
                     " --help");
    else if (check_call(call, command, &error) &&
             settings_read(settings, call, command->options, &error) &&
             read_files_add_options(call, &settings->options))
        return command->run(call, &settings->options);
    return say_error(NULL, &error);
}

/* After `2>&-`, the next file opened would become standard error, and get the warnings. Each
 * stand-in is opened the wrong way round, so that using it still fails. */
static void occupy_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

int main(int argc, char **argv)
{
    occupy_closed_streams();
    platform_map_large_blocks();
    signals_install(output_abandon);
    progress_start();
    struct call call = {0};
    struct settings settings = {0};
    enum exit_status status = run(&call, &settings, argc, argv);
    output_settle(status == EXIT_DONE || status == EXIT_GATE_TRIPPED);
    read_files_free();
    settings_free(&settings);
    call_free(&call);
    return (int)status;
}
