#include "import/perfetto/sequences.h"

#include "import/perfetto/heap.h"
#include "import/perfetto/heap_graph.h"
#include "import/perfetto/importer.h"
#include "trace.pb.h"

void sequences_init(struct sequences *sequences)
{
    *sequences = (struct sequences){.table = TABLE_OF(struct sequence)};
}

void sequences_free(struct sequences *sequences)
{
    for (size_t i = 0; i < sequences->table.count; i++) {
        struct sequence *sequence = table_at(&sequences->table, i);
        epoch_destroy(sequence->epoch);
        heap_graph_destroy(sequence->heap_graph);
    }
    table_free(&sequences->table);
    for (size_t i = 0; i < sequences->waiting.count; i++)
        epoch_destroy(sequences->waiting.items[i]);
    free(sequences->waiting.items);
}

/* Moves the deferred packets to a new key, with the times that the later snapshots give. */
static bool retime_deferred(struct importer *importer, struct epoch *epoch)
{
    struct scan scan = recorder_scan_deferred(importer->recorder, epoch->id);
    epoch->id = importer->sequences.next_epoch_id++;
    bool ok = true;
    for (struct deferred_packet row; ok && scan_next(&scan, &row);) {
        struct moment time = {row.time_ns, row.clock};
        ok = clocks_convert(&importer->clocks, &time);
        row.epoch = epoch->id;
        row.time_ns = time.ns;
        row.clock = time.clock;
        if (time.clock != NO_INDEX || time.ns < 0)
            importer->health.untimed_packets++;
        else
            ok = ok && epoch_store_packet(importer, &row);
    }
    return scan_end(&scan) && ok;
}

static bool handle_deferred(struct importer *importer, struct epoch *epoch)
{
    if (!epoch->has_deferred)
        return true;
    if (epoch->has_untimed && !retime_deferred(importer, epoch))
        return false;
    struct heap_reader *heaps = heap_reader_create(importer, epoch);
    if (!heaps)
        return false;
    struct scan scan = recorder_scan_deferred(importer->recorder, epoch->id);
    uint64_t offset_being_read = importer->packet_offset;
    bool ok = true;
    for (struct deferred_packet row; ok && scan_next(&scan, &row);) {
        importer->packet_offset = (uint64_t)row.offset;
        if (row.payload_field == TracePacket_profile_packet_tag)
            ok = heap_reader_add_packet(heaps, row.payload, row.time_ns);
        else
            ok = perf_add_deferred(importer, epoch, &row);
    }
    importer->packet_offset = offset_being_read;
    heap_reader_finish(heaps);
    return scan_end(&scan) && ok;
}

static bool end_epoch(struct importer *importer, struct sequence *sequence)
{
    struct epoch *epoch = sequence->epoch;
    if (!epoch)
        return true;
    if (epoch->has_untimed || epoch->awaits_thread) {
        if (!array_append(&importer->sequences.waiting, epoch))
            return false;
        sequence->epoch = NULL;
        return true;
    }
    bool ok = handle_deferred(importer, epoch);
    epoch_destroy(epoch);
    sequence->epoch = NULL;
    return ok;
}

static bool start_epoch(struct importer *importer, struct sequence *sequence,
                        const struct packet *packet, bool is_valid)
{
    const struct epoch *before = sequence->epoch;
    bool may_continue_index = before && (before->has_deferred || before->may_continue_index);
    if (!end_epoch(importer, sequence))
        return false;
    sequence->epoch = malloc(sizeof *sequence->epoch);
    if (!sequence->epoch)
        return false;
    *sequence->epoch = (struct epoch){
        .id = importer->sequences.next_epoch_id++,
        .machine = packet->machine_id,
        .sequence_serial = sequence->serial,
        .defaults.samples = NO_SAMPLE_DEFAULTS,
        .follows_clear = is_valid,
        .may_continue_index = may_continue_index,
    };
    sequence->is_valid = is_valid;
    sequence->run = (struct run){0};
    sequence->damage_at_clear = importer->sequences.damage_count;
    return true;
}

static bool set_defaults(struct importer *importer, struct packet_defaults *out,
                         struct span message)
{
    TracePacketDefaults defaults = {0};
    if (!importer_decode(importer, message, TracePacketDefaults_fields, &defaults))
        return true;
    out->clock_id = (uint32_t)defaults.timestamp_clock_id;
    return events_read_defaults(importer->recorder, &defaults, &out->samples);
}

/* Damaged bytes may have held a clear. If an iid changes its meaning, they did, and the old
 * tables would put the samples that follow on the wrong callstacks. A producer repeats its
 * defaults with each clear, so those are kept. */
static bool recover_lost_clear(struct importer *importer, struct sequence *sequence,
                               const struct packet *packet)
{
    if (sequence->damage_at_clear == importer->sequences.damage_count)
        return true;
    bool contradicted;
    if (!definitions_contradicted(importer, &sequence->epoch->definitions, packet->interned_data,
                                  &contradicted))
        return false;
    if (!contradicted)
        return true;
    struct packet_defaults defaults = sequence->epoch->defaults;
    if (!start_epoch(importer, sequence, packet, true))
        return false;
    sequence->epoch->defaults = defaults;
    return true;
}

/* A sequence's first packet in each recording is flagged too, though nothing was lost. That packet
 * is often a clear, so a flagged clear counts only where configs tell the recordings apart. */
static bool tells_of_loss(const struct sequences *sequences, const struct sequence *sequence,
                          const struct packet *packet)
{
    return packet->follows_loss && sequence->epoch &&
           sequence->recording == sequences->recording_count &&
           (!packet->clears_state || sequences->recording_count > 0);
}

static struct sequence *find_sequence(struct sequences *sequences, uint32_t id)
{
    if (sequences->last_used < sequences->table.count) {
        struct sequence *last = table_at(&sequences->table, sequences->last_used);
        if (last->key == id)
            return last;
    }
    bool added;
    if (!table_intern_index(&sequences->table, &id, &sequences->last_used, &added))
        return NULL;
    struct sequence *sequence = table_at(&sequences->table, sequences->last_used);
    if (added)
        sequence->serial = ++sequences->next_serial;
    return sequence;
}

struct sequence *sequences_update(struct importer *importer, const struct packet *packet)
{
    struct sequence *sequence = find_sequence(&importer->sequences, packet->sequence_id);
    if (!sequence)
        return NULL;
    bool has_state = packet->has_sequence_id;
    bool clears = has_state && packet->clears_state;
    if (packet->payload_field == TracePacket_trace_config_tag)
        importer->sequences.recording_count++;
    sequence->has_unreported_loss |=
        has_state && tells_of_loss(&importer->sequences, sequence, packet);
    if (sequence->recording != importer->sequences.recording_count)
        sequence->run = (struct run){0};
    sequence->recording = importer->sequences.recording_count;
    if (clears || !sequence->epoch) {
        if (!start_epoch(importer, sequence, packet, clears))
            return NULL;
    } else if (has_state && packet->follows_loss) {
        sequence->is_valid = false;
    }

    bool defines = sequence->is_valid && packet->interned_data.size > 0;
    if (defines && !recover_lost_clear(importer, sequence, packet))
        return NULL;
    if (has_state && packet->defaults.data &&
        !set_defaults(importer, &sequence->epoch->defaults, packet->defaults))
        return NULL;
    if (defines && !definitions_add(importer, &sequence->epoch->definitions, packet->interned_data))
        return NULL;
    return sequence;
}

bool sequences_end_trace(struct importer *importer)
{
    struct table *table = &importer->sequences.table;
    for (size_t i = 0; i < table->count; i++) {
        struct sequence *sequence = table_at(table, i);
        if (!heap_graph_finish(importer, &sequence->heap_graph, GRAPH_CUT_OFF))
            return false;
        if (!end_epoch(importer, sequence))
            return false;
    }
    table_free(table);
    return true;
}

bool sequences_end_input(struct importer *importer)
{
    bool ok = sequences_end_trace(importer);
    for (size_t i = 0; ok && i < importer->sequences.waiting.count; i++)
        ok = handle_deferred(importer, importer->sequences.waiting.items[i]);
    return ok;
}
