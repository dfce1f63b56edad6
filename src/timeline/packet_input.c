#include "timeline/packet_input.h"

enum {
    CACHE_LINE_BYTES = 64,
    MOST_PREFETCHED_BYTES = 32 << 10
};

struct packet_input {
    struct timeline_job *job;
    packet_fn *handle;
    void *context;
    struct error *error;
    uint32_t trace;
    bool handler_failed;
};

static bool begin_trace(void *context)
{
    struct packet_input *input = context;
    input->trace++;
    return true;
}

static bool pass_packet(void *context, const struct packet *packet)
{
    struct packet_input *input = context;
    /* Stepping from field to field would wait for each line of memory in turn. */
    for (size_t at = 0; at < packet->bytes.size && at < MOST_PREFETCHED_BYTES;
         at += CACHE_LINE_BYTES)
        __builtin_prefetch(packet->bytes.data + at);
    input->handler_failed = !input->handle(input->context, input->trace, packet);
    return !input->handler_failed;
}

static bool note_damage(void *context, const char *warning)
{
    struct packet_input *input = context;
    if (input->job->is_strict)
        return fail(input->error, T2P_ERROR_BAD_INPUT,
                    "the trace is damaged, and --strict is given: %s", warning);
    return !warning || warnings_add(input->job->warnings, "%s", warning);
}

bool packet_input_read(struct timeline_job *job, packet_fn *handle, void *context,
                       struct error *error)
{
    struct packet_input input = {.job = job, .handle = handle, .context = context, .error = error};
    struct packet_sink sink = {.begin_trace = begin_trace,
                               .packet = pass_packet,
                               .damage = note_damage,
                               .context = &input};
    bool ok = trace_read(job->input, &sink, error);
    job->input_is_at_fault = !ok && !input.handler_failed;
    return ok;
}
