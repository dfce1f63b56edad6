#include "import/perfetto/health.h"

#include "import/perfetto/importer.h"

struct figure {
    const char *name;
    uint64_t value;
};

bool health_add_heap_header(struct process_health *health, const ProcessHeapSamples *header)
{
    health->from_startup |= header->from_startup != 0;
    health->disconnected |= header->disconnected != 0;
    health->rejected |= header->rejected_concurrent != 0;
    health->overran |= header->buffer_overran || header->client_error == CLIENT_ERROR_TIMEOUT;
    health->corrupted |= header->buffer_corrupted != 0;
    health->hit_guardrail |= header->hit_guardrail != 0;
    if (header->client_error > health->client_error)
        health->client_error = header->client_error;
    if (header->stats.size > 0) {
        health->latest_stats.size = 0;
        buffer_append(&health->latest_stats, header->stats.data, header->stats.size);
    }
    return !health->latest_stats.failed;
}

/* The service repeats its running totals, so the largest are kept. */
void health_add_trace_stats(struct trace_health *health, struct span message)
{
    uint64_t overwritten = 0, discarded = 0;
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, TraceStats_buffer_stats_tag, &bytes);) {
        BufferStats buffer = {0};
        if (wire_decode(bytes, BufferStats_fields, &buffer)) {
            overwritten = saturating_sum(overwritten, buffer.chunks_overwritten);
            discarded = saturating_sum(discarded, buffer.chunks_discarded);
        }
    }
    if (overwritten > health->chunks_overwritten)
        health->chunks_overwritten = overwritten;
    if (discarded > health->chunks_discarded)
        health->chunks_discarded = discarded;
}

ProcessStats health_process_stats(const struct process_health *health)
{
    ProcessStats stats = {0};
    bool whole = wire_decode(buffer_span(&health->latest_stats), ProcessStats_fields, &stats);
    return whole ? stats : (ProcessStats){0};
}

static bool write_figures(struct importer *importer, uint32_t process, const struct figure *figures,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!recorder_statistic(importer->recorder, process, figures[i].name, figures[i].value))
            return false;
    }
    return true;
}

static bool write_histogram(struct importer *importer, uint32_t process, struct span histogram)
{
    struct cursor cursor = cursor_over(histogram);
    for (struct span bytes; cursor_find(&cursor, Histogram_buckets_tag, &bytes);) {
        HistogramBucket bucket = {0};
        if (!wire_decode(bytes, HistogramBucket_fields, &bucket))
            continue;
        uint64_t limit = bucket.max_bucket ? INT64_MAX : saturating_sum(0, bucket.upper_limit);
        struct unwind_bucket row = {process, (int64_t)limit,
                                    (int64_t)saturating_sum(0, bucket.count)};
        if (!recorder_row(importer->recorder, STORE_UNWIND_BUCKETS, &row, NULL))
            return false;
    }
    return true;
}

static bool write_process(struct importer *importer, uint32_t process)
{
    const struct process_health *health = &processes_at(importer, process)->health;
    ProcessStats stats = health_process_stats(health);
    const struct figure figures[] = {
        {STAT_FROM_STARTUP, health->from_startup},
        {STAT_DISCONNECTED, health->disconnected},
        {STAT_REJECTED, health->rejected},
        {STAT_OVERRAN, health->overran},
        {STAT_CORRUPTED, health->corrupted},
        {STAT_GUARDRAIL, health->hit_guardrail},
        {STAT_UNFINISHED_DUMP, health->has_unfinished_dump || health->has_unfinished_graph},
        {STAT_CLIENT_ERROR, health->client_error},
        {STAT_DUMP_ENTRIES, health->dump_entries},
        {STAT_UNRESOLVED_ENTRIES, health->unresolved_entries},
        {STAT_IMPOSSIBLE_ENTRIES, health->impossible_entries},
        {STAT_HEAP_SAMPLES, stats.heap_samples},
        {STAT_UNWINDING_ERRORS, stats.unwinding_errors},
        {STAT_MAP_REPARSES, stats.map_reparses},
        {STAT_UNWINDING_TIME_US, stats.total_unwinding_time_us},
        {STAT_SPINLOCK_BLOCKED_US, stats.client_spinlock_blocked_us},
        {STAT_INCOMPLETE_GRAPHS, health->incomplete_graphs},
        {STAT_ROOTLESS_GRAPHS, health->rootless_graphs},
        {STAT_FOLDED_OBJECTS, health->folded_objects},
    };
    return write_figures(importer, process, figures, COUNT_OF(figures)) &&
           write_histogram(importer, process, stats.unwinding_time_us);
}

bool health_write_statistics(struct importer *importer)
{
    const struct trace_health *health = &importer->health;
    const struct figure figures[] = {

        {STAT_PACKET_LOSSES, health_gaps(health)},
        {STAT_ORPHANED_PACKETS, health->orphaned_packets},
        {STAT_UNTIMED_PACKETS, health->untimed_packets},
        {STAT_MALFORMED_MESSAGES, health->malformed_messages},
        {STAT_CHUNKS_OVERWRITTEN, health->chunks_overwritten},
        {STAT_CHUNKS_DISCARDED, health->chunks_discarded},
        {STAT_PERF_SAMPLES, health->perf.samples},
        {STAT_PERF_USED, health->perf.used},
        {STAT_PERF_SKIPPED, health->perf.skipped},
        {STAT_PERF_QUEUE_FULL, health->perf.lost_in_queue},
        {STAT_PERF_UNRESOLVED, health->perf.unresolved},
        {STAT_PERF_UNWIND_ERRORS, health->perf.unwind_errors},
        {STAT_PERF_KERNEL_RECORDS_LOST, health->perf.kernel_records_lost},
        {STAT_PERF_GUARDRAIL_NS, (uint64_t)health->perf.guardrail_ns},
    };
    recorder_cover_time(importer->recorder, health->start_ns);
    recorder_cover_time(importer->recorder, health->end_ns);
    bool ok = write_figures(importer, NO_INDEX, figures, COUNT_OF(figures));
    for (uint32_t i = 0; ok && i < importer->processes.profiled_processes.count; i++)
        ok = write_process(importer, i);
    return ok;
}
