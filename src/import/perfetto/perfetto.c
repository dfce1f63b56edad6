#include "import/perfetto/perfetto.h"

#include "import/perfetto/health_warnings.h"
#include "import/perfetto/heap_graph.h"
#include "import/perfetto/importer.h"
#include "import/perfetto/symbol_packets.h"

static bool begin_trace(void *context)
{
    struct importer *importer = context;
    return recorder_row(importer->recorder, STORE_INPUTS, &(struct input_format){"Perfetto"},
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
    struct trace_health *health = &importer->health;
    *time = (struct moment){health->end_ns, NO_INDEX};
    if (!packet->has_timestamp)
        return true;
    struct clock_scope scope = {packet->machine_id, sequence->serial};
    uint32_t clock_id = packet->clock_id ? packet->clock_id : sequence->epoch->defaults.clock_id;
    if (!clocks_read(&importer->clocks, scope, clock_id, packet->timestamp, time))
        return false;
    if (time->clock == NO_INDEX && time->ns > 0) {
        if (time->ns > health->end_ns)
            health->end_ns = time->ns;
        if (time->ns < health->start_ns || health->start_ns == 0)
            health->start_ns = time->ns;
    }
    return true;
}

/* The t2p_kind that a packet has data for, or 0. */
static uint32_t profile_kind(const struct sequence *sequence, const struct packet *packet)
{
    switch (packet->payload_field) {
    case TracePacket_profile_packet_tag:
        return T2P_KIND_HEAP;
    case TracePacket_perf_sample_tag:
        return T2P_KIND_PERF;
    case TracePacket_stack_sample_tag:
        /* One whose source went with the start of its sequence counts among the lost. */
        return sequence->epoch->defaults.stack_samples_are_perf ||
                       (packet->needs_state && !sequence->epoch->follows_clear)
                   ? T2P_KIND_PERF
                   : 0;
    case TracePacket_heap_graph_tag:
        return T2P_KIND_JAVA_HEAP;
    default:
        return 0;
    }
}

static bool add_profile_data(struct importer *importer, struct sequence *sequence,
                             const struct packet *packet, uint32_t kind, const struct moment *time)
{
    if (time->clock == NO_INDEX && time->ns < 0) {
        importer->health.untimed_packets++;
        return true;
    }
    if (kind == T2P_KIND_PERF)
        return perf_add_packet(importer, sequence->epoch, packet, time);
    if (kind == T2P_KIND_JAVA_HEAP)
        return heap_graph_add_packet(importer, &sequence->heap_graph, packet, *time);
    /* heapprofd writes a dump's samples first, and their callstacks after them. */
    return sequences_defer(importer, sequence->epoch, packet, *time);
}

static bool add_other_data(struct importer *importer, const struct packet *packet)
{
    switch (packet->payload_field) {
    case TracePacket_process_tree_tag:
        return processes_add_tree(importer, packet->machine_id, packet->payload);
    case TracePacket_packages_list_tag:
        return processes_add_packages(importer, packet->payload);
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
    /* The service writes its events when the trace is read out, ahead of the data. */
    if (packet->payload_field == TracePacket_service_event_tag)
        return true;

    uint32_t kind = profile_kind(sequence, packet);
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
    return kind != 0 ? add_profile_data(importer, sequence, packet, kind, &time)
                     : add_other_data(importer, packet);
}

struct importer *perfetto_create(struct recorder *recorder)
{
    struct importer *importer = calloc(1, sizeof *importer);
    if (!importer)
        return NULL;
    importer->recorder = recorder;
    clocks_init(&importer->clocks);
    sequences_init(&importer->sequences);
    processes_init(&importer->processes);
    return importer;
}

void perfetto_destroy(struct importer *importer)
{
    free(importer->dumps.items);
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
    return sequences_end_input(importer) && dumps_finish(importer) &&
           processes_record_names(importer) && contents_write_rows(importer) &&
           health_write_statistics(importer) && health_write_warnings(importer);
}
