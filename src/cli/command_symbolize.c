#include "cli/command.h"
#include "cli/name_export.h"
#include "cli/output.h"
#include "lib/options.h"
#include "output/name_packets.h"

static bool check_sources(const struct t2p_options *options, struct error *error)
{
    return options_name_symbol_files(options) ||
           fail(error, T2P_ERROR_BAD_INPUT,
                "nowhere to look for symbols; give --symbols DIR or --breakpad DIR, or set "
                "PERFETTO_BINARY_PATH");
}

static enum exit_status run_symbolize(const struct call *call, const struct t2p_options *options)
{
    struct error error = {0};
    if (!check_sources(options, &error) ||
        !output_check(call_operand(call, 1), OUTPUT_BINARY, call, 1, &error))
        return say_error(NULL, &error);

    struct t2p_converter *converter;
    struct buffer packets = {0};
    enum exit_status status = load_with_symbols(call_operand(call, 0), options, &converter);
    if (status == EXIT_DONE && call_has(call, OPTION_VERBOSE))
        say_searches(&converter->trace.names);
    if (status == EXIT_DONE && !(name_packets_append_symbols(&packets, &converter->trace.names) &&
                                 write_packets(call, &packets, &error)))
        status = say_error(NULL, &error);
    buffer_free(&packets);
    t2p_converter_destroy(converter);
    return status;
}

const struct command command_symbolize = {
    .name = "symbolize",
    .operands = "[TRACE [OUTPUT]]",
    .summary = "write symbols as packets to append to the trace",
    .most_operands = 2,
    .options =
        OPTION(SYMBOLS) | OPTION(BREAKPAD) | OPTION(KALLSYMS) | LOADING_OPTIONS | OPTION(VERBOSE),
    .run = run_symbolize,
};
