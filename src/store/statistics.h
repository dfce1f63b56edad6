/* The names of the statistics rows. They reach users through `info` and exported databases. */
#ifndef STORE_STATISTICS_H
#define STORE_STATISTICS_H

#include <stdint.h>

/* Stops at INT64_MAX. `sum` must not be above it. */
static inline uint64_t saturating_sum(uint64_t sum, uint64_t amount)
{
    return amount > INT64_MAX - sum ? INT64_MAX : sum + amount;
}

/* Of the whole trace. */
#define STAT_START_NS "start_ns" /* the earliest packet time */
#define STAT_END_NS "end_ns"
#define STAT_PACKET_LOSSES "packet_losses"       /* gaps in the sequences that carry profiles */
#define STAT_ORPHANED_PACKETS "orphaned_packets" /* dropped: their definitions were lost */
#define STAT_UNTIMED_PACKETS "untimed_packets"   /* dropped: their time cannot be placed */
#define STAT_MALFORMED_MESSAGES "malformed_messages"
#define STAT_CHUNKS_OVERWRITTEN "buffer_chunks_overwritten"
#define STAT_CHUNKS_DISCARDED "buffer_chunks_discarded"
#define STAT_PERF_SAMPLES "perf_samples" /* all, with a callstack or without */
#define STAT_PERF_USED "perf_samples_used"
#define STAT_PERF_SKIPPED "perf_samples_skipped"
#define STAT_PERF_QUEUE_FULL "perf_samples_lost_in_queue"
#define STAT_PERF_UNRESOLVED "perf_samples_unresolved"
#define STAT_PERF_UNWIND_ERRORS "perf_unwind_errors"
#define STAT_PERF_KERNEL_RECORDS_LOST "perf_kernel_records_lost"
#define STAT_PERF_GUARDRAIL_NS "perf_guardrail_ns"

/* Of one process. The first seven are 0 or 1. */
#define STAT_FROM_STARTUP "from_startup"
#define STAT_DISCONNECTED "disconnected"
#define STAT_REJECTED "rejected_concurrent"
#define STAT_OVERRAN "buffer_overran"
#define STAT_CORRUPTED "buffer_corrupted"
#define STAT_GUARDRAIL "hit_guardrail"
#define STAT_UNFINISHED_DUMP "unfinished_dump"
#define STAT_CLIENT_ERROR "client_error"
#define STAT_DUMP_ENTRIES "dump_entries" /* callstack entries of all dumps */
#define STAT_UNRESOLVED_ENTRIES "dump_entries_unresolved"
#define STAT_IMPOSSIBLE_ENTRIES "dump_entries_impossible" /* counters that fell or overflow */
#define STAT_HEAP_SAMPLES "heap_samples"                  /* sampled allocations */
#define STAT_UNWINDING_ERRORS "unwinding_errors"
#define STAT_MAP_REPARSES "map_reparses"
#define STAT_UNWINDING_TIME_US "total_unwinding_time_us"
#define STAT_SPINLOCK_BLOCKED_US "client_spinlock_blocked_us"
#define STAT_INCOMPLETE_GRAPHS "java_graphs_incomplete"
#define STAT_ROOTLESS_GRAPHS "java_graphs_rootless"
#define STAT_FOLDED_OBJECTS "java_objects_folded"

#endif
