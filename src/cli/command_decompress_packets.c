/* decompress_packets: writes every whole packet of the input as a plain trace. */
#include "base/wire.h"
#include "cli/command.h"
#include "cli/input.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "trace.pb.h"
#include "trace/reader.h"

struct copier {
    struct output output;
    struct buffer unwritten;
    struct error error;
    bool is_strict;
    bool has_failed_write;
    bool trace_has_sequences;
    size_t traces_with_sequences;
};

static bool begin_trace(void *context)
{
    struct copier *copier = context;
    copier->trace_has_sequences = false;
    return true;
}

static bool copy_packet(void *context, const struct packet *packet)
{
    struct copier *copier = context;
    if (packet->sequence_id != 0 && !copier->trace_has_sequences) {
        copier->trace_has_sequences = true;
        if (++copier->traces_with_sequences == 2)
            say_warning("the archive's traces are joined into one, where they share their sequence "
                        "ids; give the archive itself to the other commands");
    }
    wire_append_bytes(&copier->unwritten, Trace_packet_tag, packet->bytes);
    copier->has_failed_write =
        !sink_drain_if_full(&copier->output.sink, &copier->unwritten, &copier->error);
    return !copier->has_failed_write;
}

static bool note_damage(void *context, const char *warning)
{
    struct copier *copier = context;
    if (copier->is_strict)
        return fail(&copier->error, T2P_ERROR_BAD_INPUT,
                    "the trace is damaged, and --strict is given: %s", warning);
    if (warning)
        say_warning("%s", warning);
    return true;
}

static enum exit_status copy_packets(struct copier *copier, struct input *input, const char *path)
{
    struct error *error = &copier->error;
    struct packet_sink sink = {.begin_trace = begin_trace,
                               .packet = copy_packet,
                               .damage = note_damage,
                               .context = copier};
    bool is_open = output_open(&copier->output, path, error);
    bool is_read = is_open && trace_read(input_bytes(input), &sink, error);
    progress_clear();
    bool is_written = is_read && sink_drain(&copier->output.sink, &copier->unwritten, error);
    if (output_finish(&copier->output, is_written, error))
        return EXIT_DONE;
    bool blames_input = is_open && !is_read && !copier->has_failed_write;
    return say_error(blames_input ? input->name : NULL, error);
}

static enum exit_status run_decompress_packets(const struct call *call,
                                               const struct t2p_options *options)
{
    struct copier copier = {.is_strict = options->flags & T2P_STRICT};
    const char *path = call_operand(call, 1);
    if (!output_check(path, OUTPUT_BINARY, call, 1, &copier.error))
        return say_error(NULL, &copier.error);
    struct input input;
    enum exit_status status = input_open(&input, call_operand(call, 0), &copier.error) &&
                                      input_check_has_packets(&input, &copier.error)
                                  ? copy_packets(&copier, &input, path)
                                  : say_error(input.name, &copier.error);
    input_close(&input);
    buffer_free(&copier.unwritten);
    return status;
}

const struct command command_decompress_packets = {
    .name = "decompress_packets",
    .operands = "[TRACE [OUTPUT]]",
    .summary = "write the whole packets as a plain, uncompressed trace",
    .most_operands = 2,
    .options = OPTION(STRICT),
    .run = run_decompress_packets,
};
