#include "timeline/recording.h"

#include "packet_types.pb.h"
#include "timeline/chrome_metadata.h"
#include "timeline/ftrace_events.h"
#include "timeline/packet_input.h"
#include "timeline/thread_packets.h"
#include "timeline/track_events.h"

enum {
    DEFAULT_SORT_BYTES = 12 << 20,
    SMALL_SORT_SHARE = 8 /* for what is much rarer than events */
};

void recording_init(struct recording *recording, struct timeline_job *job, struct error *error)
{
    memset(recording, 0, sizeof *recording);
    recording->job = job;
    recording->error = error;
    recording->session = 1;
    recording->sequences = TABLE_OF(struct sequence);
    recording->ftrace.started_ns = UINT64_MAX;
    omissions_init(&recording->omissions);
    clocks_init(&recording->clocks);
    tracks_init(&recording->track.tracks);

    size_t bytes = recording->sort_bytes = job->sort_bytes ? job->sort_bytes : DEFAULT_SORT_BYTES;
    threads_init(&recording->threads, bytes / SMALL_SORT_SHARE + 1, job->workers, error);
    sorter_init(&recording->ftrace.events, bytes, job->workers, error);
    sorter_init(&recording->track.events, bytes, job->workers, error);
    sorter_init(&recording->track.unconverted, bytes / SMALL_SORT_SHARE + 1, job->workers, error);
}

void recording_free(struct recording *recording)
{
    omissions_free(&recording->omissions);
    clocks_free(&recording->clocks);
    sequence_table_free(&recording->sequences);
    threads_free(&recording->threads);
    sorter_free(&recording->ftrace.events);
    free(recording->ftrace.repeats.list.items);
    free(recording->ftrace.bundle_names.items);
    buffer_free(&recording->ftrace.rewritten);
    sorter_free(&recording->track.events);
    sorter_free(&recording->track.unconverted);
    tracks_free(&recording->track.tracks);
    buffer_free(&recording->track.metadata);
    string_pool_free(&recording->track.metadata_names);
    buffer_free(&recording->track.record);
    buffer_free(&recording->track.key);
}

static unsigned read_decimal(struct span *text)
{
    unsigned number = 0;
    for (; text->size > 0 && text->data[0] >= '0' && text->data[0] <= '9';
         *text = span_after(*text, 1))
        number = (number * 10 + text->data[0] - '0') & 0xffff;
    return number;
}

static void read_kernel_version(struct recording *recording, struct span system_info)
{
    timeline_SystemInfo info = {0};
    wire_decode(system_info, timeline_SystemInfo_fields, &info);
    struct span release = info.utsname.release;
    unsigned major = read_decimal(&release);
    if (span_starts_with(release, ".") &&
        span_equals(info.utsname.sysname, span_of_text("Linux"))) {
        release = span_after(release, 1);
        recording->ftrace.kernel_version = KERNEL_VERSION(major, read_decimal(&release));
    }
}

static void read_service_event(struct recording *recording, uint64_t ns, struct span bytes)
{
    timeline_ServiceEvent event = {0};
    wire_decode(bytes, timeline_ServiceEvent_fields, &event);
    if (event.tracing_started && ns < recording->ftrace.started_ns)
        recording->ftrace.started_ns = ns;
}

static void read_ftrace_stats(struct recording *recording, struct span bytes)
{
    timeline_FtraceStats stats = {0};
    wire_decode(bytes, timeline_FtraceStats_fields, &stats);
    recording->ftrace.keeps_earlier_events |= stats.preserve_ftrace_buffer;
}

static uint64_t time_of_fact(const struct packet_context *context)
{
    return context->time.ns < 0 ? 0 : (uint64_t)context->time.ns;
}

/* Reads a TrackDescriptor, or one of the two older packets that are a part of one. */
static bool read_descriptor(struct recording *recording, const struct packet_context *context,
                            const struct wire_field *field)
{
    timeline_TrackDescriptor track = {0};
    if (field->tag == BYTES_TAG(timeline_TracePacket_thread_descriptor_tag))
        track.has_thread =
            wire_decode(field->bytes, timeline_ThreadDescriptor_fields, &track.thread);
    else if (field->tag == BYTES_TAG(timeline_TracePacket_process_descriptor_tag))
        track.has_process =
            wire_decode(field->bytes, timeline_ProcessDescriptor_fields, &track.process);
    else if (!wire_decode(field->bytes, timeline_TrackDescriptor_fields, &track))
        return true;

    struct sequence *sequence = context->sequence;
    if (track.has_thread && sequence->is_valid) {
        sequence->has_thread = true;
        sequence->pid = track.thread.pid;
        sequence->tid = (int32_t)track.thread.tid;
        sequence->clocks =
            (struct thread_clocks){true, (uint64_t)track.thread.reference_timestamp_us,
                                   (uint64_t)track.thread.reference_thread_time_us,
                                   (uint64_t)track.thread.reference_thread_instruction_count};
    }
    return threads_add_track(&recording->threads, time_of_fact(context), &track) &&
           (!track.has_uuid || recording->job->mode != TIMELINE_JSON ||
            tracks_add(&recording->track.tracks, sequence->key.trace, &track, field->bytes));
}

/* Machines share their CPU numbers and thread ids, and neither format can tell them apart. */
static bool is_of_other_machine(struct recording *recording, const struct packet_context *context)
{
    if (!recording->has_machine)
        recording->machine = context->scope.machine;
    recording->has_machine = true;
    return context->scope.machine != recording->machine &&
           omit(&recording->omissions, OMITTED_OTHER_MACHINE);
}

static bool read_part(struct recording *recording, const struct packet_context *context,
                      const struct wire_field *field)
{
    bool is_json = recording->job->mode == TIMELINE_JSON;
    switch (field->tag) {
    case BYTES_TAG(timeline_TracePacket_ftrace_events_tag):
        return is_of_other_machine(recording, context) ||
               ftrace_read_bundle(recording, context, field->bytes);
    case BYTES_TAG(timeline_TracePacket_track_event_tag):
        if (!is_json)
            return omit(&recording->omissions, OMITTED_TRACK_EVENTS);
        return is_of_other_machine(recording, context) ||
               track_events_read(recording, context, field->bytes);
    case BYTES_TAG(timeline_TracePacket_track_descriptor_tag):
    case BYTES_TAG(timeline_TracePacket_thread_descriptor_tag):
    case BYTES_TAG(timeline_TracePacket_process_descriptor_tag):
        return is_of_other_machine(recording, context) ||
               read_descriptor(recording, context, field);
    case BYTES_TAG(timeline_TracePacket_process_tree_tag):
        return is_of_other_machine(recording, context) ||
               threads_add_process_tree(&recording->threads, time_of_fact(context), field->bytes);
    case BYTES_TAG(timeline_TracePacket_extension_descriptor_tag):
        return trace_schema_add(recording->job->schema,
                                (struct embedded_descriptor){EMBEDDED_EXTENSIONS, field->bytes},
                                recording->job->warnings);
    case BYTES_TAG(timeline_TracePacket_chrome_events_tag):
        return !is_json || chrome_metadata_add(recording, field->bytes);
    case BYTES_TAG(timeline_TracePacket_memory_tracker_snapshot_tag):
        return !is_json || omit(&recording->omissions, OMITTED_MEMORY_DUMP);
    case BYTES_TAG(timeline_TracePacket_system_info_tag):
        if (context->scope.machine == recording->machine || recording->ftrace.kernel_version == 0)
            read_kernel_version(recording, field->bytes);
        return true;
    case BYTES_TAG(timeline_TracePacket_ftrace_stats_tag):
        read_ftrace_stats(recording, field->bytes);
        return true;
    default:
        return true;
    }
}

static bool read_time(struct recording *recording, const struct packet *packet,
                      struct packet_context *context)
{
    context->has_time = packet->has_timestamp;
    context->time = (struct moment){(int64_t)recording->latest_ns, NO_INDEX};
    if (!packet->has_timestamp)
        return true;
    uint32_t clock_id = packet->clock_id ? packet->clock_id : context->sequence->default_clock_id;
    if (!clocks_read(&recording->clocks, context->scope, clock_id, packet->timestamp,
                     &context->time))
        return false;
    if (context->time.clock == NO_INDEX && time_of_fact(context) > recording->latest_ns)
        recording->latest_ns = time_of_fact(context);
    return true;
}

/* A sequence's first packet in each session says that it follows a loss. */
static void count_loss(struct recording *recording, struct sequence *sequence,
                       const struct packet *packet)
{
    recording->session += packet->payload_field == TracePacket_trace_config_tag;
    recording->omissions.packet_losses +=
        packet->follows_loss && sequence->session == recording->session;
    if (packet->payload_field == TracePacket_ftrace_events_tag ||
        packet->payload_field == TracePacket_track_event_tag)
        sequence->session = recording->session;
}

static bool read_packet(void *argument, uint32_t trace, const struct packet *packet)
{
    struct recording *recording = argument;
    struct sequence *sequence = sequence_table_find(
        &recording->sequences, (struct sequence_key){trace, packet->sequence_id});
    if (!sequence || !sequence_update(sequence, packet, recording->job->mode == TIMELINE_JSON))
        return false;
    count_loss(recording, sequence, packet);
    struct packet_context context = {
        .sequence = sequence,
        .scope = {packet->machine_id, table_index_of(&recording->sequences, sequence)}};
    if (packet->payload_field == TracePacket_clock_snapshot_tag)
        return clocks_add_snapshot(&recording->clocks, context.scope, packet->payload);
    if (packet->payload_field == TracePacket_service_event_tag) {
        if (packet->has_timestamp)
            read_service_event(recording, packet->timestamp, packet->payload);
        return true;
    }
    if (packet->needs_state && !sequence->is_valid &&
        packet->payload_field != TracePacket_ftrace_events_tag)
        return packet->payload_field != TracePacket_track_event_tag ||
               omit(&recording->omissions, OMITTED_WITHOUT_STATE);

    /* Some writers put a descriptor and an event in one packet, so the payload alone won't do. */
    bool ok = read_time(recording, packet, &context);
    struct cursor cursor = cursor_over(packet->bytes);
    for (struct wire_field field; ok && cursor_field(&cursor, &field);)
        ok = read_part(recording, &context, &field);
    return ok;
}

/* The tracing service gives its times on the boot clock. */
static bool settle_start(struct recording *recording)
{
    struct ftrace_recording *ftrace = &recording->ftrace;
    struct moment start = {0};
    bool ok = ftrace->started_ns == UINT64_MAX || ftrace->keeps_earlier_events ||
              clocks_read(&recording->clocks, (struct clock_scope){0}, CLOCK_ID_BOOTTIME,
                          ftrace->started_ns, &start);
    ftrace->started_ns = start.ns > 0 && start.clock == NO_INDEX ? (uint64_t)start.ns : 0;
    return ok;
}

bool recording_read(struct recording *recording)
{
    return packet_input_read(recording->job, read_packet, recording, recording->error) &&
           settle_start(recording) && ftrace_finish(recording) && track_events_finish(recording) &&
           threads_resolve(&recording->threads);
}
