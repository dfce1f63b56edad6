#include "output/describe.h"
#include "output/inventory.h"
#include "store/statistics.h"

static const char *const trace_statistics[] = {STAT_PACKET_LOSSES,
                                               STAT_ORPHANED_PACKETS,
                                               STAT_UNTIMED_PACKETS,
                                               STAT_MALFORMED_MESSAGES,
                                               STAT_CHUNKS_OVERWRITTEN,
                                               STAT_CHUNKS_DISCARDED,
                                               STAT_PERF_SAMPLES,
                                               STAT_PERF_USED,
                                               STAT_PERF_SKIPPED,
                                               STAT_PERF_QUEUE_FULL,
                                               STAT_PERF_UNRESOLVED,
                                               STAT_PERF_UNWIND_ERRORS,
                                               STAT_PERF_KERNEL_RECORDS_LOST,
                                               STAT_PERF_GUARDRAIL_NS,
                                               NULL};

static const char *const process_statistics[] = {STAT_FROM_STARTUP,       STAT_DISCONNECTED,
                                                 STAT_REJECTED,           STAT_OVERRAN,
                                                 STAT_CORRUPTED,          STAT_GUARDRAIL,
                                                 STAT_UNFINISHED_DUMP,    STAT_CLIENT_ERROR,
                                                 STAT_DUMP_ENTRIES,       STAT_UNRESOLVED_ENTRIES,
                                                 STAT_IMPOSSIBLE_ENTRIES, STAT_HEAP_SAMPLES,
                                                 STAT_UNWINDING_ERRORS,   STAT_MAP_REPARSES,
                                                 STAT_UNWINDING_TIME_US,  STAT_SPINLOCK_BLOCKED_US,
                                                 STAT_INCOMPLETE_GRAPHS,  STAT_ROOTLESS_GRAPHS,
                                                 STAT_FOLDED_OBJECTS,     NULL};

static void print_statistics(struct json *json, const struct trace *trace, uint32_t process)
{
    json_begin_object(json, "statistics");
    for (const char *const *name = process == NO_INDEX ? trace_statistics : process_statistics;
         *name; name++)
        json_integer(json, *name, trace_statistic(trace, process, *name));
    json_end_object(json);
}

static void print_contents(struct json *json, const struct trace *trace)
{
    json_text(json, "format",
              trace_other_format(trace) ? trace_other_format(trace) : PERFETTO_FORMAT);
    json_begin_array(json, "contents");
    for (size_t i = 0; i < trace->contents.count; i++) {
        json_begin_object(json, NULL);
        json_text(json, "type", trace->contents.items[i].name);
        json_integer(json, "packets", trace->contents.items[i].packets);
        json_integer(json, "bytes", trace->contents.items[i].bytes);
        json_end_object(json);
    }
    json_end_array(json);
}

static void print_process(struct json *json, const struct inventory *inventory, uint32_t process)
{
    const struct listed_process *listed = &inventory->processes.items[process];
    json_begin_object(json, NULL);
    describe_process_json(json, inventory->trace, process);
    describe_known_json(json, "package", inventory->trace->processes.items[process].row.package);
    json_integer(json, "perf_samples", listed->perf_samples);
    print_statistics(json, inventory->trace, process);
    json_begin_array(json, "unwinding_times");
    for (uint32_t i = 0; i < listed->bucket_count; i++) {
        const struct unwind_bucket *bucket = &inventory->buckets.items[listed->first_bucket + i];
        json_begin_object(json, NULL);
        if (bucket->upper_limit_us == INT64_MAX)
            json_null(json, "below_us");
        else
            json_integer(json, "below_us", bucket->upper_limit_us);
        json_integer(json, "samples", bucket->count);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void print_heap(struct json *json, const struct inventory *inventory, uint32_t heap)
{
    const struct heap *row = &inventory->trace->heaps.items[heap].row;
    json_begin_object(json, NULL);
    describe_heap_json(json, inventory->trace, heap);
    json_begin_array(json, "dumps");
    struct dump_walk walk = inventory_dumps(inventory, heap);
    for (const struct dump *dump; (dump = dump_walk_next(&walk));) {
        json_begin_object(json, NULL);
        json_integer(json, "dump", dump->number);
        json_timestamp(json, "timestamp_ns", dump->timestamp_ns);
        json_timestamp(json, "taken_ns", dump->packet_time_ns);
        json_bool(json, "changed", dump->changed);
        if (heap_has_live_values(row)) {
            json_integer(json, "live_bytes", dump->live_bytes);
            json_integer(json, "live_count", dump->live_count);
        }
        if (row->kind == T2P_KIND_HEAP) {
            json_integer(json, "allocated_bytes", dump->allocated_bytes);
            json_integer(json, "allocated_count", dump->allocated_count);
            json_integer(json, "sampling_interval_bytes", dump->sampling_interval_bytes);
        }
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void print_events(struct json *json, const struct inventory *inventory)
{
    json_begin_array(json, "perf_events");
    for (size_t i = 0; inventory->shows_perf && i < inventory->trace->perf_events.count; i++) {
        const struct perf_event *event = &inventory->trace->perf_events.items[i];
        json_begin_object(json, NULL);
        describe_known_json(json, "name", event->name);
        describe_known_json(json, "rate", event->rate);
        json_bool(json, "is_cpu_time", event->is_cpu_time);
        json_bool(json, "is_off_cpu", event->is_off_cpu);
        describe_known_json(json, "unit", event->unit);
        json_integer(json, "samples", inventory->events.items[i].samples);
        if (event->unit[0])
            json_integer(json, "weight", inventory->events.items[i].weight);
        json_end_object(json);
    }
    json_end_array(json);
}

static void print_unnamed(struct json *json, const unnamed_array *libraries)
{
    json_begin_array(json, "unnamed_libraries");
    for (size_t i = 0; i < libraries->count; i++) {
        json_begin_object(json, NULL);
        describe_known_json(json, "path", libraries->items[i].path);
        describe_known_json(json, "build_id", libraries->items[i].build_id);
        json_real(json, "share", libraries->items[i].share);
        describe_known_json(json, "problem", libraries->items[i].problem);
        json_bool(json, "anonymous", libraries->items[i].is_anonymous);
        json_end_object(json);
    }
    json_end_array(json);
}

void inventory_write_json(const struct inventory *inventory, struct json *json)
{
    const struct trace *trace = inventory->trace;
    json_timestamp(json, "start_ns", trace_statistic(trace, NO_INDEX, STAT_START_NS));
    json_timestamp(json, "end_ns", trace_statistic(trace, NO_INDEX, STAT_END_NS));

    print_contents(json, trace);
    json_begin_array(json, "processes");
    for (uint32_t i = 0; i < inventory->processes.count; i++) {
        if (inventory->processes.items[i].is_kept)
            print_process(json, inventory, i);
    }
    json_end_array(json);
    json_begin_array(json, "heaps");
    for (size_t i = 0; i < inventory->heaps.count; i++)
        print_heap(json, inventory, inventory->heaps.items[i]);
    json_end_array(json);
    print_events(json, inventory);
    print_unnamed(json, &inventory->unnamed);
    print_statistics(json, trace, NO_INDEX);
}
