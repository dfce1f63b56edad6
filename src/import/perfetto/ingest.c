#include "import/perfetto/ingest.h"

#include "import/perfetto/health_warnings.h"
#include "import/perfetto/java_graph.h"
#include "import/perfetto/state.h"
#include "import/perfetto/symbol_packets.h"
#include "trace/reader.h"

static bool begin_trace(void *context)
{
    return sequences_end_trace(context);
}

static bool note_damage(void *context, const char *warning)
{
    struct ingest *ingest = context;
    ingest->sequences.damage_count++;
    struct warning row = {NO_INDEX, ALL_KINDS, true, warning};
    return !warning || ingest_insert(ingest, STORE_WARNINGS, &row);
}

/* A packet with no timestamp takes the latest time so far. */
static bool time_packet(struct ingest *ingest, const struct sequence *sequence,
                        const struct packet *packet, struct moment *time)
{
    struct trace_health *health = &ingest->health;
    *time = (struct moment){health->end_ns, NO_INDEX};
    if (!packet->has_timestamp)
        return true;
    struct clock_scope scope = {packet->machine_id, sequence->serial};
    uint32_t clock_id = packet->clock_id ? packet->clock_id : sequence->epoch->defaults.clock_id;
    if (!clocks_read(&ingest->clocks, scope, clock_id, packet->timestamp, time))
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

static bool add_profile_data(struct ingest *ingest, struct sequence *sequence,
                             const struct packet *packet, uint32_t kind, const struct moment *time)
{
    if (time->clock == NO_INDEX && time->ns < 0) {
        ingest->health.untimed_packets++;
        return true;
    }
    if (kind == T2P_KIND_PERF)
        return perf_add_packet(ingest, sequence->epoch, packet, time);
    if (kind == T2P_KIND_JAVA_HEAP)
        return java_graph_add_packet(ingest, &sequence->java_graph, packet, *time);
    /* heapprofd writes a dump's samples first, and their callstacks after them. */
    return sequences_defer(ingest, sequence->epoch, packet, *time);
}

static bool add_other_data(struct ingest *ingest, const struct packet *packet)
{
    switch (packet->payload_field) {
    case TracePacket_process_tree_tag:
        return processes_add_tree(ingest, packet->machine_id, packet->payload);
    case TracePacket_packages_list_tag:
        return processes_add_packages(ingest, packet->payload);
    case TracePacket_module_symbols_tag:
        return symbol_packets_add(ingest, packet->payload);
    case TracePacket_deobfuscation_mapping_tag:
        return ingest_insert(ingest, STORE_DEOBFUSCATION_PACKETS,
                             &(struct deobfuscation_packet){packet->payload});
    case TracePacket_trace_stats_tag:
        health_add_trace_stats(&ingest->health, packet->payload);
        return true;
    default:
        return true;
    }
}

static bool add_packet(void *context, const struct packet *packet)
{
    struct ingest *ingest = context;
    ingest->packet_offset = packet->offset;
    contents_count(&ingest->contents, packet);
    struct sequence *sequence = sequences_update(ingest, packet);
    if (!sequence)
        return false;
    if (packet->payload_field == TracePacket_clock_snapshot_tag) {
        struct clock_scope scope = {packet->machine_id, sequence->serial};
        return clocks_add_snapshot(&ingest->clocks, scope, packet->payload);
    }
    /* The service writes its events when the trace is read out, ahead of the data. */
    if (packet->payload_field == TracePacket_service_event_tag)
        return true;

    uint32_t kind = profile_kind(sequence, packet);
    bool is_orphan = packet->needs_state && !sequence->is_valid;
    if (kind != 0 && (is_orphan || sequence->has_unreported_loss)) {
        ingest->health.kinds_with_losses |= kind;
        ingest->health.orphaned_packets += is_orphan;
        ingest->health.packet_losses += sequence->has_unreported_loss;
        sequence->has_unreported_loss = false;
    }
    if (is_orphan)
        return true;

    struct moment time;
    if (!time_packet(ingest, sequence, packet, &time))
        return false;
    return kind != 0 ? add_profile_data(ingest, sequence, packet, kind, &time)
                     : add_other_data(ingest, packet);
}

static bool finish(struct ingest *ingest)
{
    return sequences_end_input(ingest) && records_flush(&ingest->perf.samples, ingest->error) &&
           dumps_write_rows(ingest) && processes_write_rows(ingest) &&
           contents_write_rows(ingest) && health_write_statistics(ingest) &&
           health_write_warnings(ingest);
}

bool ingest_trace(struct store *store, struct workers *workers, t2p_read_fn *read,
                  void *read_context, struct error *error)
{
    struct ingest ingest = {.store = store, .workers = workers, .error = error};
    clocks_init(&ingest.clocks);
    sequences_init(&ingest.sequences);
    stacks_init(&ingest.stacks);
    processes_init(&ingest.processes);
    dumps_init(&ingest.dumps, store);
    perf_init(&ingest.perf, store);
    java_labels_init(&ingest.java_labels);

    struct packet_sink sink = {.begin_trace = begin_trace,
                               .packet = add_packet,
                               .damage = note_damage,
                               .context = &ingest};
    bool ok = string_pool_intern(&ingest.strings, span_of_text("")) == EMPTY_STRING &&
              trace_read(read, read_context, &sink, error) && finish(&ingest);

    java_labels_free(&ingest.java_labels);
    perf_free(&ingest.perf);
    dumps_free(&ingest.dumps);
    processes_free(&ingest.processes);
    stacks_free(&ingest.stacks);
    sequences_free(&ingest.sequences);
    clocks_free(&ingest.clocks);
    string_pool_free(&ingest.strings);
    return ok;
}
