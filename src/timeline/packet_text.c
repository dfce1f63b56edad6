#include "timeline/packet_text.h"

#include "packet_types.pb.h"
#include "timeline/packet_input.h"
#include "timeline/pipeline.h"
#include "timeline/text_cache.h"
#include "timeline/text_format.h"

enum {
    /* The text of a larger packet is written as it is made, instead of being held whole. */
    LARGE_PACKET_BYTES = 256 << 10
};

_Static_assert((int)MAX_CACHED_EVENT_BYTES <= (int)PIPELINE_PADDING, "keys are read whole");

struct packet_text {
    struct timeline_job *job;
    struct pipeline *pipeline;
    struct text_cache *caches; /* one for each thread */
    struct error *error;
};

static struct text_printer printer_for(const struct timeline_job *job, struct buffer *out)
{
    return (struct text_printer){.schema = &job->schema->schema,
                                 .event_type = job->schema->ftrace_event_type,
                                 .skips_unknown = job->skips_unknown,
                                 .out = out};
}

/* A batch is a trace. */
static void format_batch(const void *context, size_t thread, struct span batch, struct buffer *out)
{
    const struct packet_text *text = context;
    const struct timeline_job *job = text->job;
    struct text_printer printer = printer_for(job, out);
    printer.cache = &text->caches[thread];
    struct cursor cursor = cursor_over(batch);
    for (struct wire_field packet; cursor_field(&cursor, &packet);)
        text_print_packet(&printer, job->schema->packet_type, packet.bytes);
}

static bool print_large_packet(struct packet_text *text, struct span packet)
{
    if (!pipeline_flush(text->pipeline))
        return false;
    struct buffer out = {0};
    struct text_printer printer = printer_for(text->job, &out);
    printer.sink = text->job->sink;
    printer.error = text->error;
    text_print_packet(&printer, text->job->schema->packet_type, packet);
    bool ok = sink_drain(text->job->sink, &out, text->error);
    buffer_free(&out);
    return ok;
}

/* Other threads read the schema, so they must be done before it changes. */
static bool learn(struct packet_text *text, struct embedded_descriptor descriptor)
{
    struct timeline_job *job = text->job;
    return !trace_schema_lacks(job->schema, descriptor) ||
           (pipeline_flush(text->pipeline) &&
            trace_schema_add(job->schema, descriptor, job->warnings));
}

static bool learn_descriptors(struct packet_text *text, const struct packet *packet)
{
    if (packet->payload_field == timeline_TracePacket_extension_descriptor_tag)
        return learn(text, (struct embedded_descriptor){EMBEDDED_EXTENSIONS, packet->payload});
    if (packet->payload_field != timeline_TracePacket_ftrace_events_tag)
        return true;
    struct cursor cursor = cursor_over(packet->payload);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(timeline_FtraceEventBundle_generic_event_descriptors_tag) &&
            !learn(text, (struct embedded_descriptor){EMBEDDED_EVENT, field.bytes}))
            return false;
    }
    return true;
}

static bool add_packet(void *context, uint32_t trace, const struct packet *packet)
{
    (void)trace;
    struct packet_text *text = context;
    if (!learn_descriptors(text, packet))
        return false;
    if (packet->bytes.size > LARGE_PACKET_BYTES)
        return print_large_packet(text, packet->bytes);
    struct buffer *batch = pipeline_batch(text->pipeline);
    wire_append_bytes(batch, Trace_packet_tag, packet->bytes);
    return batch->size < PIPELINE_BATCH_BYTES ? !batch->failed : pipeline_submit(text->pipeline);
}

static bool read_packets(void *context, struct pipeline *pipeline)
{
    struct packet_text *text = context;
    text->pipeline = pipeline;
    return packet_input_read(text->job, add_packet, text, text->error);
}

bool packet_text_write(struct timeline_job *job, struct error *error)
{
    struct packet_text text = {.job = job,
                               .caches = allocate_zeroed(PIPELINE_MAX_THREADS, sizeof *text.caches),
                               .error = error};
    struct pipeline_job pipeline = {
        .produce = read_packets, .format = format_batch, .context = &text, .sink = job->sink};
    bool ok = text.caches && pipeline_run(&pipeline, job->workers, error);
    free(text.caches);
    return ok;
}
