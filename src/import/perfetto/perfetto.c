#include "import/perfetto/perfetto.h"

#include "import/perfetto/counter_weights.h"
#include "import/perfetto/health_warnings.h"
#include "import/perfetto/heap_graph.h"
#include "import/perfetto/importer.h"
#include "import/perfetto/symbol_packets.h"
#include "import/perfetto/task_packets.h"

static bool begin_trace(void *context)
{
    struct importer *importer = context;
    return recorder_row(importer->recorder, STORE_INPUTS, &(struct input_format){PERFETTO_FORMAT},
                        NULL) &&
           sequences_end_trace(importer);
}

static bool note_damage(void *context, const char *warning)
{
    struct importer *importer = context;
    importer->sequences.damage_count++;
    struct warning row = {NO_INDEX, ALL_KINDS, true, warning};
    return !warning || recorder_row(importer->recorder, STORE_WARNINGS, &row, NULL);
}

/* A packet with no timestamp takes the latest time so far. */
static bool time_packet(struct importer *importer, const struct sequence *sequence,
                        const struct packet *packet, struct moment *time)
{
    *time = (struct moment){importer->health.end_ns, NO_INDEX};
    if (!packet->has_timestamp)
        return true;
    struct clock_scope scope = {packet->machine_id, sequence->serial};
    uint32_t clock_id = packet->clock_id ? packet->clock_id : sequence->epoch->defaults.clock_id;
    return clocks_read(&importer->clocks, scope, clock_id, packet->timestamp, time);
}

/* Times of 0 are unknown. */
static void keep_earliest(int64_t *earliest_ns, struct moment time)
{
    if (time.clock == NO_INDEX && time.ns > 0 && (time.ns < *earliest_ns || *earliest_ns == 0))
        *earliest_ns = time.ns;
}

/* The service writes its events when the trace is read out, ahead of the data, so their times are
 * not the trace's. The one that tells when tracing started is time zero. */
static bool add_service_event(struct importer *importer, const struct sequence *sequence,
                              const struct packet *packet)
{
    TracingServiceEvent event = {0};
    if (!packet->has_timestamp ||
        !wire_decode(packet->payload, TracingServiceEvent_fields, &event) || !event.tracing_started)
        return true;
    struct moment time;
    if (!time_packet(importer, sequence, packet, &time))
        return false;
    keep_earliest(&importer->health.tracing_started_ns, time);
    return true;
}

/* The t2p_kind that a packet has data for, or 0. */
static uint32_t profile_kind(const struct packet *packet)
{
    switch (packet->payload_field) {
    case TracePacket_profile_packet_tag:
        return T2P_KIND_HEAP;
    case TracePacket_perf_sample_tag:
    case TracePacket_stack_sample_tag:
    case TracePacket_streaming_profile_packet_tag:
        return T2P_KIND_PERF;
    case TracePacket_heap_graph_tag:
        return T2P_KIND_JAVA_HEAP;
    default:
        return 0;
    }
}

static bool find_repeat(struct importer *importer, struct sequence *sequence,
                        const struct packet *packet, const struct moment *time, bool *is_repeat)
{
    uint64_t own_time = packet->payload_field == TracePacket_streaming_profile_packet_tag
                            ? sequence->stream.time_us
                        : packet->has_timestamp ? (uint64_t)time->ns
                                                : 0;
    /* A heap graph's sequence need never be cleared, and its packets are few and large. */
    if (packet->payload_field == TracePacket_heap_graph_tag)
        sequence->run = (struct run){0};
    if (sequence->run.packet_count == 0 &&
        !repeats_begin_run(&importer->runs, &sequence->run, packet, own_time))
        return false;
    *is_repeat = repeats_count_packet(&importer->runs, &sequence->run);
    importer->health.repeated_packets += *is_repeat;
    return true;
}

/* heapprofd writes a dump's samples first, and their callstacks after them. Repeated packets are
 * read too, since the counters of any that follow go on from theirs. */
static bool add_heap_packet(struct importer *importer, struct epoch *epoch,
                            const struct packet *packet, const struct moment *time, bool is_repeat)
{
    if (is_repeat && epoch->has_new_heap_packets)
        return true;
    epoch->repeated_heap_packets += is_repeat;
    epoch->has_new_heap_packets = !is_repeat;
    return epoch_defer(importer, epoch, packet->payload_field, packet->payload, *time);
}

static bool add_profile_data(struct importer *importer, struct sequence *sequence,
                             const struct packet *packet, uint32_t kind, const struct moment *time)
{
    if (time->clock == NO_INDEX && time->ns < 0) {
        importer->health.untimed_packets++;
        return true;
    }
    bool is_repeat;
    if (!find_repeat(importer, sequence, packet, time, &is_repeat))
        return false;
    if (kind == T2P_KIND_HEAP)
        return add_heap_packet(importer, sequence->epoch, packet, time, is_repeat);
    if (kind == T2P_KIND_JAVA_HEAP)
        return is_repeat || heap_graph_add_packet(importer, &sequence->heap_graph, packet, *time);
    importer->ftrace.is_needed = true;
    if (packet->payload_field == TracePacket_streaming_profile_packet_tag)
        return perf_add_stream_packet(importer, sequence->epoch, &sequence->stream, packet->payload,
                                      is_repeat);
    return is_repeat || perf_add_packet(importer, sequence->epoch, packet, time);
}

static bool add_other_data(struct importer *importer, struct sequence *sequence,
                           const struct packet *packet, int64_t time_ns)
{
    switch (packet->payload_field) {
    case TracePacket_ftrace_events_tag:
        return !ftrace_is_wanted(&importer->ftrace) || ftrace_add_bundle(importer, packet);
    case TracePacket_trace_config_tag:
        ftrace_note_config(&importer->ftrace, packet->payload);
        return true;
    case TracePacket_process_tree_tag:
        return task_packets_add_tree(importer, packet, time_ns);
    case TracePacket_track_descriptor_tag:
    case TracePacket_thread_descriptor_tag:
    case TracePacket_process_descriptor_tag:
        return task_packets_add_descriptor(importer, packet, time_ns, &sequence->stream);
    case TracePacket_art_process_metadata_tag:
        return task_packets_add_art_process(importer, packet, time_ns);
    case TracePacket_packages_list_tag:
        return task_packets_add_packages(importer, packet->payload);
    case TracePacket_module_symbols_tag:
        return symbol_packets_add(importer, packet->payload);
    case TracePacket_deobfuscation_mapping_tag:
        return recorder_row(importer->recorder, STORE_DEOBFUSCATION_PACKETS,
                            &(struct deobfuscation_packet){packet->payload}, NULL);
    case TracePacket_trace_stats_tag:
        health_add_trace_stats(&importer->health, packet->payload);
        return true;
    default:
        return true;
    }
}

static bool add_packet(void *context, const struct packet *packet)
{
    struct importer *importer = context;
    importer->packet_offset = packet->offset;
    contents_count(&importer->contents, packet);
    struct sequence *sequence = sequences_update(importer, packet);
    if (!sequence)
        return false;
    if (packet->payload_field == TracePacket_clock_snapshot_tag) {
        struct clock_scope scope = {packet->machine_id, sequence->serial};
        return clocks_add_snapshot(&importer->clocks, scope, packet->payload);
    }
    if (packet->payload_field == TracePacket_service_event_tag)
        return add_service_event(importer, sequence, packet);

    uint32_t kind = profile_kind(packet);
    bool is_orphan = packet->needs_state && !sequence->is_valid;
    if (kind != 0 && (is_orphan || sequence->has_unreported_loss)) {
        importer->health.kinds_with_losses |= kind;
        importer->health.orphaned_packets += is_orphan;
        importer->health.packet_losses += sequence->has_unreported_loss;
        sequence->has_unreported_loss = false;
    }
    if (is_orphan)
        return true;

    struct moment time;
    if (!time_packet(importer, sequence, packet, &time))
        return false;
    keep_earliest(&importer->health.start_ns, time);
    if (time.clock == NO_INDEX && time.ns > importer->health.end_ns)
        importer->health.end_ns = time.ns;
    return kind != 0 ? add_profile_data(importer, sequence, packet, kind, &time)
                     : add_other_data(importer, sequence, packet, time.ns);
}

struct importer *perfetto_create(struct recorder *recorder)
{
    struct importer *importer = calloc(1, sizeof *importer);
    if (!importer)
        return NULL;
    importer->recorder = recorder;
    clocks_init(&importer->clocks);
    sequences_init(&importer->sequences);
    task_history_init(&importer->tasks);
    importer->runs = TABLE_OF(struct known_run);
    processes_init(&importer->processes);
    return importer;
}

void perfetto_destroy(struct importer *importer)
{
    free(importer->dumps.items);
    table_free(&importer->runs);
    ftrace_free(&importer->ftrace);
    task_history_free(&importer->tasks);
    processes_free(&importer->processes);
    free(importer->frame_ids.items);
    free(importer->next_frame_ids.items);
    sequences_free(&importer->sequences);
    clocks_free(&importer->clocks);
    free(importer);
}

struct packet_sink perfetto_sink(struct importer *importer)
{
    return (struct packet_sink){.begin_trace = begin_trace,
                                .packet = add_packet,
                                .damage = note_damage,
                                .context = importer};
}

bool perfetto_finish(struct importer *importer)
{
    /* Packets that are older, such as the log's, were already there when tracing started. */
    struct trace_health *health = &importer->health;
    if (health->tracing_started_ns > 0 && health->tracing_started_ns <= health->end_ns)
        health->start_ns = health->tracing_started_ns;
    return sequences_end_input(importer) && counter_weights_finish(importer) &&
           dumps_finish(importer) && processes_finish(importer) && contents_write_rows(importer) &&
           health_write_statistics(importer) && health_write_warnings(importer);
}
