#include "analysis/recording_gaps.h"

#include "store/statistics.h"

#define LARGER_BUFFER "record with a larger buffer (size_kb), or with write_into_file"

struct gap {
    const char *statistic;
    bool is_at_end; /* so the dumps before it are sound */
    const char *text;
};

static const struct gap of_process[] = {
    {STAT_OVERRAN, true,
     "the profiler stopped early, at a buffer overrun; record with block_client, or with a larger "
     "shmem_size_bytes"},
    {STAT_GUARDRAIL, true,
     "the profiler stopped early, at its guardrail; record with a larger max_heapprofd_memory_kb "
     "and max_heapprofd_cpu_secs"},
    {STAT_CORRUPTED, true,
     "the profiler stopped early, since its shared buffer was corrupted; record again"},
    {STAT_CLIENT_ERROR, true,
     "the profiler stopped early, with an error in the process; see heapprofd's log, and record "
     "again"},
    {STAT_REJECTED, false,
     "it was not profiled, since another session had it; stop that session and record again"},
    {STAT_UNFINISHED_DUMP, true, "its last dump is unfinished; let the recording end by itself"},
    {STAT_UNRESOLVED_ENTRIES, false, "some of its callstacks were lost; " LARGER_BUFFER},
    {STAT_IMPOSSIBLE_ENTRIES, false, "some of its counters are impossible; record again"},
};

static const struct gap of_trace[] = {
    {STAT_CHUNKS_DISCARDED, true, "a trace buffer filled up before the end; " LARGER_BUFFER},
    {STAT_PACKET_LOSSES, false, "profile packets were lost; " LARGER_BUFFER},
    {STAT_ORPHANED_PACKETS, false, "profile packets were lost; " LARGER_BUFFER},
    {STAT_UNTIMED_PACKETS, false,
     "some profile packets have no time; record with clock snapshots on"},
};

/* Bits of what the filter does with the heaps of a process. */
enum {
    HAS_HEAP = 1,
    KEEPS_HEAP = 2,
    KEEPS_END = 4,
};

static uint8_t coverage_of(const struct trace *trace, const struct filter *filter,
                           const struct trace_heap *heap)
{
    if (heap->dump_count == 0)
        return 0;
    if (!filter_keeps_heap(filter, trace, &heap->row))
        return HAS_HEAP;
    const struct dump *last = &trace_dumps(trace, heap)[heap->dump_count - 1];
    bool is_over = filter_time_window(filter, trace).last_ns < last->packet_time_ns ||
                   (filter->timestamp_count > 0 && !filter_keeps_dump(filter, trace, last));
    return HAS_HEAP | KEEPS_HEAP | (is_over ? 0 : KEEPS_END);
}

static bool has_gap(const struct trace *trace, uint32_t process, const struct gap *gap,
                    uint8_t coverage)
{
    return (coverage & (gap->is_at_end ? KEEPS_END : KEEPS_HEAP)) &&
           trace_statistic(trace, process, gap->statistic) > 0;
}

static bool list_for_process(const struct trace *trace, uint32_t process, uint8_t coverage,
                             struct warnings *gaps)
{
    /* An overrun that the process waited out also shows as its error, so one line is enough. */
    const struct gap *gap = of_process;
    while (gap < of_process + COUNT_OF(of_process) && !has_gap(trace, process, gap, coverage))
        gap++;
    if (gap == of_process + COUNT_OF(of_process))
        return true;
    struct buffer name = {0};
    trace_append_process(trace, process, &name);
    bool ok = warnings_add(gaps, "%s: %s", buffer_text(&name), gap->text) && !name.failed;
    buffer_free(&name);
    return ok;
}

/* Adds the coverage of the Java heaps that the filter keeps. */
static bool list_for_graphs(const struct trace *trace, const struct filter *filter,
                            uint8_t *coverage, struct warnings *gaps)
{
    bool is_incomplete = false, is_rootless = false;
    for (size_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        uint8_t own = heap->row.kind == T2P_KIND_JAVA_HEAP ? coverage_of(trace, filter, heap) : 0;
        *coverage |= own;
        if (!(own & KEEPS_HEAP))
            continue;
        is_incomplete |= trace_statistic(trace, heap->row.process, STAT_INCOMPLETE_GRAPHS) > 0;
        is_rootless |= trace_statistic(trace, heap->row.process, STAT_ROOTLESS_GRAPHS) > 0;
    }
    return !(is_incomplete || is_rootless) ||
           warnings_add(gaps, "a Java heap graph %s; " LARGER_BUFFER,
                        is_incomplete ? "is incomplete" : "has no roots, so it looks empty");
}

static bool is_damaged(const struct trace *trace, const struct filter *filter)
{
    for (size_t i = 0; i < trace->warnings.count; i++) {
        const struct warning *warning = &trace->warnings.items[i].row;
        if (warning->is_damage && filter_keeps_warning(filter, trace, warning))
            return true;
    }
    return false;
}

bool recording_gaps_list(const struct trace *trace, const struct filter *filter,
                         struct warnings *gaps)
{
    uint8_t *coverage = allocate_zeroed(trace->processes.count, 1), of_all = 0;
    if (!coverage)
        return false;
    for (size_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (heap->row.kind == T2P_KIND_HEAP)
            coverage[heap->row.process] |= coverage_of(trace, filter, heap);
    }
    bool ok = true;
    for (uint32_t i = 0; ok && i < trace->processes.count; i++) {
        /* The profiler may have failed before its first dump. */
        if (coverage[i] == 0 && (filter_kinds(filter) & T2P_KIND_HEAP) &&
            filter_keeps_process(filter, &trace->processes.items[i].row))
            coverage[i] = KEEPS_HEAP | KEEPS_END;
        else
            of_all |= coverage[i];
        ok = list_for_process(trace, i, coverage[i], gaps);
    }
    free(coverage);
    ok = ok && list_for_graphs(trace, filter, &of_all, gaps);
    for (size_t i = 0; ok && i < COUNT_OF(of_trace); i++)
        ok = !has_gap(trace, NO_INDEX, &of_trace[i], of_all) ||
             warnings_add(gaps, "%s", of_trace[i].text);
    return ok && (!is_damaged(trace, filter) ||
                  warnings_add(gaps, "a part of the trace is damaged or missing; copy it again, or "
                                     "let the recording end by itself"));
}
