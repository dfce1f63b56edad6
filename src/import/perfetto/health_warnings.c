#include "import/perfetto/health_warnings.h"

#include <inttypes.h>

#include "base/text.h"
#include "import/perfetto/importer.h"
#include "store/recorder_java.h"

#define RING_BUFFER_REMEDY \
    "record with a larger buffer (size_kb), with fill_policy DISCARD, or with write_into_file"

#define EMPTY_CALLSTACKS                                                                          \
    " whose callstacks have no frames, so the totals are too low; the profiler could not unwind " \
    "them"

/* What the next warnings are about. */
struct topic {
    struct importer *importer;
    struct warning row;
    bool failed;
};

static void PRINTF_LIKE(2, 3) say(struct topic *topic, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    topic->failed |= !recorder_vwarn(topic->importer->recorder, topic->row, format, arguments);
    va_end(arguments);
}

#define SHARE "%" PRIu64 " of %" PRIu64 " %s (%.1f%%)"
#define SHARE_OF(part, whole, unit) \
    (part), (whole), (unit), 100.0 * (double)(part) / (double)(whole)

/* Packets that are missing were lost in the recording's buffer, unless the file is damaged. */
static const char *loss_remedy(const struct topic *topic)
{
    const struct importer *importer = topic->importer;
    return importer->sequences.damage_count > 0 || importer->health.malformed_messages > 0
               ? "the damage to the file may be the cause, so copy it again"
               : "record with a larger buffer (size_kb)";
}

static void warn_of_heapprofd_flags(struct topic *topic, const struct process_health *health)
{
    if (health->corrupted)
        say(topic, "the profile ended early because heapprofd's shared buffer was corrupted; look "
                   "for memory corruption in the process, or report a heapprofd bug");
    if (health->overran)
        say(topic, "the profile ended early because of a buffer overrun; raise shmem_size_bytes or "
                   "sampling_interval_bytes, or set block_client");
    if (health->rejected)
        say(topic, "the profile was rejected because a concurrent session was profiling the "
                   "process; stop that session and record again");
    if (health->hit_guardrail)
        say(topic, "the profile ended early because heapprofd hit its guardrail; raise "
                   "max_heapprofd_memory_kb, max_heapprofd_cpu_secs or sampling_interval_bytes");
    if (health->client_error == CLIENT_ERROR_STACK_BOUNDS)
        say(topic, "the profile ended early with a client error, invalid stack bounds; the process "
                   "allocates on a stack that it switched to itself, so profile it without that");
    else if (health->client_error > CLIENT_ERROR_STACK_BOUNDS)
        say(topic, "the profile ended early with client error %" PRIu64 "; see heapprofd's log",
            health->client_error);
}

static void warn_of_heap(struct topic *topic, const struct process_health *health)
{
    topic->row.kinds = T2P_KIND_HEAP;
    warn_of_heapprofd_flags(topic, health);

    ProcessStats stats = health_process_stats(health);
    if (stats.heap_samples > 0 && stats.unwinding_errors > stats.heap_samples / 10)
        say(topic,
            "unwinding failed for " SHARE ", so their stacks lack the outermost callers; "
            "build with unwind tables (-funwind-tables) and do not strip .eh_frame",
            SHARE_OF(stats.unwinding_errors, stats.heap_samples, "samples"));
    if (health->unresolved_entries > 0) {
        bool overwritten =
            health->lost_sequence_start || topic->importer->health.chunks_overwritten > 0;
        say(topic,
            "dropped " SHARE
            " whose callstacks are not in the trace, so the totals are too low; %s",
            SHARE_OF(health->unresolved_entries, health->dump_entries, "heap samples"),
            overwritten ? "the start of the trace is missing, as when a ring buffer overwrites "
                          "it: " RING_BUFFER_REMEDY
                        : loss_remedy(topic));
    }
    if (health->empty_entries > 0)
        say(topic, "dropped " SHARE EMPTY_CALLSTACKS,
            SHARE_OF(health->empty_entries, health->dump_entries, "heap samples"));
    if (health->impossible_entries > 0)
        say(topic,
            "dropped " SHARE " whose counters fall or overflow, and kept their earlier "
            "values; record again if those callstacks matter",
            SHARE_OF(health->impossible_entries, health->dump_entries, "heap samples"));
    if (health->has_overlapping_recordings)
        say(topic, "two recordings of one heap overlap in time and are added up, so memory may "
                   "be counted twice; if traces were joined, convert each by itself");
    topic->row.is_damage = true;
    if (health->has_unfinished_dump)
        say(topic, "an unfinished heap dump was left out, because its last packet is missing; let "
                   "the recording end by itself, in a buffer that is large enough (size_kb)");
    topic->row.is_damage = false;
}

static void warn_of_java_heap(struct topic *topic, const struct process_health *health)
{
    topic->row.kinds = T2P_KIND_JAVA_HEAP;
    if (health->rootless_graphs > 0)
        say(topic,
            "%" PRIu64 " Java heap graph%s had no roots, so no object is reachable; record "
            "again with a larger buffer (size_kb)",
            health->rootless_graphs, plural(health->rootless_graphs));
    if (health->folded_objects > 0)
        say(topic, JAVA_FOLDED_WARNING, health->folded_objects,
            health->folded_objects == 1 ? " is" : "s are", MAX_JAVA_TREE_DEPTH);
    if (health->impossible_objects > 0)
        say(topic, "%" PRIu64 " Java object size%s would overflow the totals, and counted as 0",
            health->impossible_objects, plural(health->impossible_objects));
    topic->row.is_damage = true;
    if (health->incomplete_graphs > 0)
        say(topic, "%" PRIu64 " Java heap graph%s incomplete (%s), so objects are missing; %s",
            health->incomplete_graphs, health->incomplete_graphs == 1 ? " is" : "s are",
            health->has_unfinished_graph ? "unfinished when the trace ends" : "packets were lost",
            health->has_unfinished_graph ? "record for longer, in a larger buffer (size_kb)"
                                         : loss_remedy(topic));
    topic->row.is_damage = false;
}

static void warn_of_perf(struct topic *topic, const struct trace_health *trace)
{
    const struct perf_health *health = &trace->perf;
    topic->row.kinds = T2P_KIND_PERF;
    if (health->skipped > 0)
        say(topic,
            "traced_perf skipped " SHARE " because it could not open their process's memory "
            "in time; such a process is short-lived or not profileable",
            SHARE_OF(health->skipped, health->samples, "samples"));
    if (health->lost_in_queue > 0)
        say(topic,
            "traced_perf lost " SHARE " because its unwinder fell behind; sample less often, "
            "or fewer processes",
            SHARE_OF(health->lost_in_queue, health->samples, "samples"));
    if (health->kernel_records_lost > 0)
        say(topic,
            "the kernel lost " SHARE " because its ring buffers overflowed; raise "
            "ring_buffer_pages, or sample less often",
            SHARE_OF(health->kernel_records_lost, health->kernel_records_lost + health->samples,
                     "perf records"));
    if (health->unwind_errors > 0)
        say(topic,
            SHARE " have an unwind error, so their stacks lack the outermost callers; build "
                  "with unwind tables (-funwind-tables) and do not strip .eh_frame",
            SHARE_OF(health->unwind_errors, health->samples, "perf samples"));
    if (health->unresolved > 0)
        say(topic, "dropped " SHARE " whose callstack or thread is not in the trace; %s",
            SHARE_OF(health->unresolved, health->samples, "perf samples"), loss_remedy(topic));
    if (health->empty > 0)
        say(topic, "dropped " SHARE EMPTY_CALLSTACKS,
            SHARE_OF(health->empty, health->samples, "perf samples"));
    if (health->hit_guardrail)
        say(topic,
            "traced_perf hit its guardrail and stopped %.3f s into the %.3f s of the trace; "
            "raise max_daemon_memory_kb",
            (double)(health->guardrail_ns - trace->start_ns) / 1e9,
            (double)(trace->end_ns - trace->start_ns) / 1e9);
}

static void warn_of_trace(struct topic *topic, const struct trace_health *health)
{
    uint64_t gaps = health_gaps(health);
    topic->row.kinds =
        health->kinds_with_losses | (health->heap_index_gaps > 0 ? T2P_KIND_HEAP : 0);
    if (gaps > 0)
        say(topic,
            "profile packets were lost in %" PRIu64 " place%s, so samples or dumps are missing; %s",
            gaps, plural(gaps), loss_remedy(topic));
    if (health->orphaned_packets > 0)
        say(topic, "dropped %" PRIu64 " profile packet%s whose callstacks %s",
            health->orphaned_packets, plural(health->orphaned_packets),
            gaps == 0 || health->chunks_overwritten > 0
                ? "were lost with the start of the trace, as when a ring buffer overwrites it; set "
                  "clear_period_ms, or " RING_BUFFER_REMEDY
                : "were lost with earlier packets; set clear_period_ms, so that they are sent "
                  "again");

    topic->row.kinds = ALL_KINDS;
    /* Beside a profile it proves nothing: the buffer may be another data source's. */
    if (health->chunks_overwritten > 0 && health->orphaned_packets == 0 &&
        topic->importer->processes.profiled_processes.count == 0)
        say(topic, "a ring buffer overwrote the start of the trace, and any profile that was "
                   "there; " RING_BUFFER_REMEDY);
    if (health->repeated_packets > 0)
        say(topic,
            "%" PRIu64 " profile packet%s in the input twice, as when a trace is joined to a copy "
            "of itself, and counted once",
            health->repeated_packets, health->repeated_packets == 1 ? " is" : "s are");
    if (health->chunks_discarded > 0)
        say(topic,
            "a trace buffer filled up and %" PRIu64 " chunk%s lost, so the end of the "
            "recording may be missing; record with a larger buffer (size_kb), or with "
            "write_into_file",
            health->chunks_discarded, health->chunks_discarded == 1 ? " was" : "s were");
    if (health->untimed_packets > 0)
        say(topic,
            "dropped %" PRIu64 " profile packet%s with a time that is negative or that no "
            "clock snapshot ties to the trace's clock; record with clock snapshots on, and do "
            "not join traces from different boots",
            health->untimed_packets, plural(health->untimed_packets));
    topic->row.is_damage = true;
    if (health->malformed_messages > 0)
        say(topic,
            "dropped %" PRIu64 " malformed message%s the packet at byte %" PRIu64
            ", so samples or names may be missing; copy the trace from the device again",
            health->malformed_messages, health->malformed_messages == 1 ? " in" : "s, the first in",
            health->first_malformed_offset);
    topic->row.kinds = T2P_KIND_JAVA_HEAP;
    if (health->ownerless_graphs > 0)
        say(topic, "all the objects of %" PRIu64 " Java heap graph%s were lost; %s",
            health->ownerless_graphs, plural(health->ownerless_graphs), loss_remedy(topic));
    topic->row.is_damage = false;
}

bool health_write_warnings(struct importer *importer)
{
    struct topic topic = {.importer = importer, .row.process = NO_INDEX};
    warn_of_trace(&topic, &importer->health);
    warn_of_perf(&topic, &importer->health);
    for (uint32_t i = 0; i < importer->processes.profiled_processes.count; i++) {
        topic.row.process = i;
        warn_of_heap(&topic, &processes_at(importer, i)->health);
        warn_of_java_heap(&topic, &processes_at(importer, i)->health);
    }
    return !topic.failed;
}
