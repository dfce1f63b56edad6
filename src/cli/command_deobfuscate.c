#include "cli/command.h"
#include "cli/input.h"
#include "cli/name_export.h"
#include "cli/output.h"

static bool check_maps(const struct t2p_options *options, struct error *error)
{
    return options->proguard_map_count > 0 ||
           fail(error, T2P_ERROR_BAD_INPUT,
                "no map; give --proguard-map PACKAGE=FILE, or set PERFETTO_PROGUARD_MAP");
}

/* Only a map with no package needs the trace. A wrong path is refused all the same, since it may
 * have been meant as the output. */
static enum exit_status load_if_needed(const char *path, const struct t2p_options *options,
                                       struct t2p_converter **converter)
{
    for (size_t i = 0; i < options->proguard_map_count; i++)
        if (!options->proguard_maps[i].package)
            return load_with_symbols(path, options, converter);
    if (is_standard_stream(path))
        return EXIT_DONE;
    struct input input;
    struct error error = {0};
    bool ok = input_open(&input, path, &error);
    input_close(&input);
    return ok ? EXIT_DONE : say_error(path, &error);
}

static bool write_maps(const struct call *call, const struct t2p_options *options,
                       struct t2p_converter *converter, struct error *error)
{
    struct buffer packets = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < options->proguard_map_count; i++)
        ok = append_map_packets(&packets, &options->proguard_maps[i], converter, error);
    ok = ok && write_packets(call, &packets, error);
    buffer_free(&packets);
    return ok;
}

static enum exit_status run_deobfuscate(const struct call *call, const struct t2p_options *options)
{
    struct error error = {0};
    if (!check_maps(options, &error) ||
        !output_check(call_operand(call, 1), OUTPUT_BINARY, call, 1, &error))
        return say_error(NULL, &error);

    struct t2p_converter *converter = NULL;
    enum exit_status status = load_if_needed(call_operand(call, 0), options, &converter);
    if (status == EXIT_DONE && !write_maps(call, options, converter, &error))
        status = say_error(NULL, &error);
    t2p_converter_destroy(converter);
    return status;
}

const struct command command_deobfuscate = {
    .name = "deobfuscate",
    .operands = "[TRACE [OUTPUT]]",
    .summary = "write R8 maps as packets to append to the trace",
    .most_operands = 2,
    .options = OPTION(PROGUARD_MAP),
    .run = run_deobfuscate,
};
