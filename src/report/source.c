#include "report/source.h"

#include "profile/builder.h"
#include "profile/filter.h"
#include "profile/kinds.h"
#include "profile/listing.h"
#include "store/records.h"
#include "store/statistics.h"

enum {
    MOST_SLICES = 80,
    SHORTEST_SLICE_NS = 10000000,
};

static const struct dump *dumps_of(const struct source *source)
{
    const struct trace *trace = source->selection->trace;
    return trace_dumps(trace, &trace->heaps.items[source->heap]);
}

static int64_t total_of(const struct dump *dump, enum value value)
{
    const int64_t totals[VALUE_COUNT] = {dump->allocated_count, dump->allocated_bytes,
                                         dump->live_count, dump->live_bytes};
    return totals[value];
}

static void plan_dumps(struct source *source)
{
    source->step_count = source->selection->trace->heaps.items[source->heap].dump_count;
    for (uint32_t step = 0; step < source->step_count; step++) {
        for (enum value value = 0; value < VALUE_COUNT; value++) {
            int64_t total = total_of(&dumps_of(source)[step], value);
            source->peaks[value] = total > source->peaks[value] ? total : source->peaks[value];
        }
    }
}

/* A slice is a round time, so that a steady sampling rate gives steady bars. */
static void plan_slices(struct source *source)
{
    const struct perf_tally *tally = &source->selection->perf;
    int64_t span_ns = tally->last_counted_ns - tally->first_counted_ns;
    source->first_ns = tally->first_counted_ns;
    source->slice_ns = SHORTEST_SLICE_NS;
    for (unsigned i = 0; span_ns / source->slice_ns >= MOST_SLICES; i++)
        source->slice_ns = i % 3 == 1 ? source->slice_ns / 2 * 5 : source->slice_ns * 2;
    source->step_count = (uint32_t)(span_ns / source->slice_ns) + 1;
    for (size_t i = 0; i < tally->processes.count; i++) {
        for (size_t j = 0; j < tally->processes.items[i].counts.count; j++)
            source->peaks[VALUE_SAMPLES] += tally->processes.items[i].counts.items[j].samples;
    }
}

static int compare_sources(const void *a, const void *b)
{
    const struct source *left = a, *right = b;
    if (left->kind != right->kind)
        return COMPARE(left->kind, right->kind);
    int order = COMPARE(source_peak(right), source_peak(left));
    return order ? order : COMPARE(left->heap, right->heap);
}

bool sources_list(source_array *sources, const struct selection *selection, struct error *error)
{
    struct table heaps = TABLE_OF_KEYS(uint32_t);
    bool ok = true;
    for (size_t i = 0; ok && i < selection->choices.count; i++) {
        const struct choice *choice = &selection->choices.items[i];
        bool added;
        ok = table_intern(&heaps, &choice->heap, &added);
        if (!ok || !added)
            continue;
        struct source source = {
            .selection = selection, .kind = choice->summary.kind, .heap = choice->heap};
        (source.kind == T2P_KIND_PERF ? plan_slices : plan_dumps)(&source);
        ok = sample_types_of(selection_heap(selection, choice), &selection->filter, &source.types,
                             error) &&
             array_append(sources, source);
    }
    table_free(&heaps);
    array_sort(sources, compare_sources);
    return ok;
}

struct profile source_empty_profile(const struct source *source)
{
    const struct trace *trace = source->selection->trace;
    return (struct profile){.dictionary = &trace->dictionary,
                            .trace = trace,
                            .types = source->types,
                            .has_thread_labels = source->kind == T2P_KIND_PERF};
}

static bool replay_dumps(const struct source *source, step_visitor *visit, void *context,
                         struct error *error)
{
    uint32_t first_dump = source->selection->trace->heaps.items[source->heap].first_dump;
    struct heap_replay replay = {.trace = source->selection->trace};
    bool ok = true;
    for (uint32_t step = 0; ok && step < source->step_count; step++) {
        uint32_t dump = first_dump + step;
        struct profile profile = source_empty_profile(source);
        if (source->kind == T2P_KIND_HEAP)
            ok = heap_replay_interval(&replay, dump, dump, &profile.samples, error);
        else
            ok = builder_add_java_tree(&dumps_of(source)[step], &profile, error);
        ok = ok && focus_apply(&source->selection->focus, &profile) &&
             visit(context, step, &profile);
        profile_free(&profile);
    }
    heap_replay_free(&replay);
    return ok;
}

static bool replay_slices(const struct source *source, step_visitor *visit, void *context,
                          struct error *error)
{
    const struct selection *selection = source->selection;
    const struct trace *trace = selection->trace;
    struct sample sample = {.values[VALUE_SAMPLES] = 1};
    struct profile profile = source_empty_profile(source);
    profile.samples = (sample_array){&sample, 1, 1};
    struct perf_samples rows = perf_samples_of(trace->store, error);
    bool ok = true;
    for (struct perf_sample row; ok && perf_samples_next(&rows, &row);) {
        if (row.time_ns < source->first_ns || !focus_keeps(&selection->focus, row.callstack) ||
            row.time_ns > selection->perf.last_counted_ns ||
            !filter_keeps_thread(&selection->filter, trace, &trace->threads.items[row.thread].row))
            continue;
        sample.stack = row.callstack;
        sample.thread = row.thread;
        ok = visit(context, (uint32_t)((row.time_ns - source->first_ns) / source->slice_ns),
                   &profile);
    }
    return perf_samples_end(&rows) && ok;
}

bool source_replay(const struct source *source, step_visitor *visit, void *context,
                   struct error *error)
{
    return (source->kind == T2P_KIND_PERF ? replay_slices : replay_dumps)(source, visit, context,
                                                                          error);
}

/* From the start of the trace, to the dump or to the end of the slice. */
static int64_t time_of(const struct source *source, uint32_t step)
{
    int64_t start_ns = trace_statistic(source->selection->trace, NO_INDEX, STAT_START_NS);
    if (source->kind != T2P_KIND_PERF)
        return dumps_of(source)[step].packet_time_ns - start_ns;
    int64_t time_ns = source->first_ns + step * source->slice_ns - start_ns;
    return __builtin_add_overflow(time_ns, source->slice_ns, &time_ns) ? INT64_MAX : time_ns;
}

static void describe_value(const struct source *source, const struct sample_type *type,
                           struct json *json)
{
    json_begin_object(json, NULL);
    json_text(json, "id", type->go_name);
    json_text(json, "label", type->label);
    json_bool(json, "isBytes", sample_type_is_bytes(type));
    json_bool(json, "isRunning", source_is_running(source, type->value));
    json_end_object(json);
}

static void describe_heap(const struct source *source, struct json *json)
{
    const struct trace *trace = source->selection->trace;
    const struct heap *heap = &trace->heaps.items[source->heap].row;
    const struct process *process = &trace->processes.items[heap->process].row;
    json_text(json, "kind", source->kind == T2P_KIND_HEAP ? "heap" : "java");
    json_integer(json, "pid", process->pid);
    json_text(json, "process", process->name);
    json_text(json, "name", heap->name);
    json_integer(json, "intervalBytes",
                 dumps_of(source)[source->step_count - 1].sampling_interval_bytes);
    json_begin_array(json, "totals");
    enum value shown = source->types.items[source->types.shown].value;
    for (uint32_t step = 0; step < source->step_count; step++)
        json_integer(json, NULL, total_of(&dumps_of(source)[step], shown));
    json_end_array(json);
}

static void describe_events(const struct selection *selection, struct json *json)
{
    struct listing events = {0};
    struct buffer event = {0};
    for (size_t i = 0; i < selection->perf.processes.count; i++) {
        const index_array *used = &selection->perf.processes.items[i].events;
        for (size_t j = 0; j < used->count; j++) {
            const struct perf_event *row = &selection->trace->perf_events.items[used->items[j]];
            if (!row->name[0])
                continue;
            event.size = 0;
            perf_event_append(row, &event);
            listing_add(&events, "%s", buffer_text(&event));
        }
    }
    json_text(json, "name", listing_text(&events));
    listing_free(&events);
    buffer_free(&event);
}

static bool count_samples(void *totals, uint32_t step, const struct profile *samples)
{
    ((int64_t *)totals)[step] += (int64_t)samples->samples.count;
    return true;
}

static bool describe_samples(const struct source *source, struct json *json, struct error *error)
{
    int64_t totals[MOST_SLICES] = {0};
    if (!source_replay(source, count_samples, totals, error))
        return false;
    json_text(json, "kind", "cpu");
    json_integer(json, "pid", 0);
    json_text(json, "process", "");
    describe_events(source->selection, json);
    json_integer(json, "intervalBytes", 0);
    json_begin_array(json, "totals");
    for (uint32_t step = 0; step < source->step_count; step++)
        json_integer(json, NULL, totals[step]);
    json_end_array(json);
    return true;
}

bool source_describe(const struct source *source, struct json *json, struct error *error)
{
    json_begin_object(json, NULL);
    if (source->kind != T2P_KIND_PERF)
        describe_heap(source, json);
    else if (!describe_samples(source, json, error))
        return false;
    json_integer(json, "shown", (int64_t)source->types.shown);
    json_begin_array(json, "values");
    for (size_t i = 0; i < source->types.count; i++)
        describe_value(source, &source->types.items[i], json);
    json_end_array(json);
    json_integer(json, "sliceNs", source->slice_ns);
    json_begin_array(json, "timesNs");
    int64_t time_ns = INT64_MIN;
    for (uint32_t step = 0; step < source->step_count; step++) {
        /* Dumps are numbered by their own timestamps, which can disagree with their packets'. */
        time_ns = time_of(source, step) > time_ns ? time_of(source, step) : time_ns;
        json_integer(json, NULL, time_ns);
    }
    json_end_array(json);
    json_end_object(json);
    return true;
}
