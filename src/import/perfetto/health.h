/* What went wrong while the trace was recorded. It is counted as packets arrive, and becomes
 * statistics and warnings at the end. */
#ifndef IMPORT_PERFETTO_HEALTH_H
#define IMPORT_PERFETTO_HEALTH_H

#include "base/buffer.h"
#include "store/statistics.h"
#include "trace.pb.h"

struct importer;

enum {
    CLIENT_ERROR_TIMEOUT = 1,
    CLIENT_ERROR_STACK_BOUNDS = 2,
};

struct process_health {
    /* heapprofd's flags. One dump's flag marks the process for the whole trace. */
    bool from_startup;
    bool disconnected;
    bool rejected;
    bool overran;
    bool corrupted;
    bool hit_guardrail;
    uint64_t client_error;
    struct buffer latest_stats; /* a ProcessStats message, whose figures are running totals */

    bool has_unfinished_dump;
    bool has_overlapping_recordings;
    bool lost_sequence_start;
    uint64_t dump_entries;
    uint64_t unresolved_entries;
    uint64_t empty_entries;
    uint64_t impossible_entries;

    bool has_unfinished_graph;
    uint64_t incomplete_graphs;
    uint64_t rootless_graphs;
    uint64_t folded_objects;
    uint64_t impossible_objects;
};

struct perf_health {
    uint64_t samples;
    uint64_t used;
    uint64_t skipped;
    uint64_t lost_in_queue;
    uint64_t unresolved;
    uint64_t empty;
    uint64_t unwind_errors;
    uint64_t kernel_records_lost;
    bool hit_guardrail;
    int64_t guardrail_ns;
};

struct trace_health {
    int64_t start_ns; /* 0 until a packet has a time above 0 */
    int64_t end_ns;
    int64_t tracing_started_ns; /* 0 if the trace does not say */
    uint64_t repeated_packets;
    uint64_t packet_losses;
    uint64_t heap_index_gaps;
    uint64_t orphaned_packets;
    uint32_t kinds_with_losses; /* t2p_kind bits, for losses and orphans */
    uint64_t untimed_packets;
    uint64_t malformed_messages;
    uint64_t first_malformed_offset;
    uint64_t ownerless_graphs;
    uint64_t chunks_overwritten;
    uint64_t chunks_discarded;
    struct perf_health perf;
};

bool health_add_heap_header(struct process_health *health, const ProcessHeapSamples *header);
void health_add_trace_stats(struct trace_health *health, struct span message);

/* One gap can show both as a flagged packet and in heapprofd's index. */
static inline uint64_t health_gaps(const struct trace_health *health)
{
    return health->packet_losses > health->heap_index_gaps ? health->packet_losses
                                                           : health->heap_index_gaps;
}

/* All zero if the process has none. */
ProcessStats health_process_stats(const struct process_health *health);

bool health_write_statistics(struct importer *importer);

#endif
