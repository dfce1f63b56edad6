#include "analysis/leak_search.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/inventory.h"
#include "analysis/recording_gaps.h"
#include "analysis/titles.h"
#include "base/text.h"
#include "store/statistics.h"

enum {
    LEAST_SAMPLES = 10, /* that a heap with too few dumps must gain to be doubted */
    ALLOWED_SECONDS = 60,
};

#define NO_HEAP_JUDGED "no heap can be judged for leaks"

/* One heap while it is being judged. */
struct trial {
    struct leak_search *search;
    struct judged_heap *heap;
    struct work work;
    const char *name;
    struct warnings *warnings;
};

bool leak_search_prepare(struct request *request, struct error *error)
{
    (void)error;
    filter_need(&request->filter, T2P_KIND_HEAP | T2P_KIND_JAVA_HEAP,
                "leaks follows heap or Java dumps");
    return true;
}

/* In bytes a second. */
static double limit_of(const struct leak_search *search)
{
    return search->request->fail_above.text ? search->request->fail_above.quantity.amount : 0;
}

static bool records_no_frees(const struct growth *growth)
{
    return !heap_has_live_values(&growth->trace->heaps.items[growth->heap].row);
}

static size_t least_dumps(const struct growth *growth)
{
    return growth_is_native(growth) ? TREND_LEAST_DUMPS : JAVA_LEAST_DUMPS;
}

static bool has_pprof(const struct trace *trace)
{
    for (size_t i = 0; i < trace->formats.count; i++) {
        if (strcmp(trace->formats.items[i].name, "pprof") == 0)
            return true;
    }
    return false;
}

/* Why the heap cannot be judged, and the remedy; NULL if it can. Where the heap may have grown, the
 * text must read well after "it has". */
static const char *obstacle_of(const struct growth *growth)
{
    if (records_no_frees(growth))
        return "ART records its allocations but no frees; record Java heap graphs "
               "(android.java_hprof) with continuous_dump_config";
    if (growth->dumps.count >= least_dumps(growth))
        return growth_duration_ns(growth) > 0 ? NULL
                                              : "no history, since all its dumps were taken at one "
                                                "moment; record with continuous_dump_config";
    if (has_pprof(growth->trace))
        return "too few dumps, since a pprof profile is of one moment; compare two with diff";
    if (!growth_is_native(growth))
        return "too few dumps, since growth takes 2 or more; record with continuous_dump_config, "
               "or join HPROF files with cat";
    uint32_t recorded = growth->trace->heaps.items[growth->heap].dump_count;
    if (recorded >= TREND_LEAST_DUMPS)
        return "too few dumps in the selection, since telling a leak takes 5 or more; select more "
               "of "
               "the recording";
    return recorded == 1
               ? "too few dumps, since telling a leak takes 5 or more; record with "
                 "continuous_dump_config"
               : "too few dumps, since telling a leak takes 5 or more; record for longer, "
                 "or with a shorter dump_interval_ms";
}

/* What the heap gained in dumps too few to show a trend, if that is more than the rate allows; or
 * else 0. */
static int64_t unexplained_gain(const struct trial *trial)
{
    const struct growth *growth = &trial->heap->growth;
    const struct trace *trace = growth->trace;
    /* heapprofd counts from 0 when it starts, but a Java heap is as old as its process. */
    bool is_from_zero =
        trace->heaps.items[growth->heap].dump_count == 1 && growth_is_native(growth);
    int64_t first = is_from_zero ? 0 : growth->dumps.items[0].live_bytes, peak = first;
    for (size_t i = 0; i < growth->dumps.count; i++)
        peak = growth->dumps.items[i].live_bytes > peak ? growth->dumps.items[i].live_bytes : peak;
    double recorded_ns = (double)trace_statistic(trace, NO_INDEX, STAT_END_NS) -
                         (double)trace_statistic(trace, NO_INDEX, STAT_START_NS);
    double seconds = fmax(work_seconds(&trial->work), fmin(recorded_ns / 1e9, ALLOWED_SECONDS));
    double allowed =
        fmax(limit_of(trial->search) * seconds, LEAST_SAMPLES * trial->work.interval_bytes);
    return (double)(peak - first) > allowed ? peak - first : 0;
}

static bool leave_out(struct trial *trial, const char *obstacle)
{
    const struct growth *growth = &trial->heap->growth;
    size_t count = growth->dumps.count;
    int64_t gain = count == 0 || records_no_frees(growth) ? 0 : unexplained_gain(trial);
    return warnings_add(&trial->search->unjudged, "%s, with %zu dump%s, is not judged: %s",
                        trial->name, count, plural(count), obstacle) &&
           (gain == 0 || warnings_add(&trial->search->doubts, "%s grew by %s, but has %s",
                                      trial->name, units_bytes(gain).text, obstacle));
}

static bool doubt_little_work(struct trial *trial)
{
    size_t intervals = trial->work.active.count - 1;
    int64_t gain = intervals + 1 < TREND_LEAST_DUMPS ? unexplained_gain(trial) : 0;
    if (gain == 0)
        return true;
    trial->heap->is_in_doubt = true;
    if (!growth_is_native(&trial->heap->growth))
        return warnings_add(
            &trial->search->doubts,
            "%s grew by %s, but its %zu dumps are too few to show whether that goes "
            "on; record 5 or more",
            trial->name, units_bytes(gain).text, intervals + 1);
    return warnings_add(&trial->search->doubts,
                        "%s grew by %s, but was at work in only %zu interval%s between its dumps; "
                        "keep it at work for longer, or record with a shorter dump_interval_ms",
                        trial->name, units_bytes(gain).text, intervals, plural(intervals));
}

static double rate_if(struct pace pace, enum trend_kind kind)
{
    if (kind == TREND_RECENT)
        return pace.trend.recent_bytes_per_second;
    return pace.trend.kind == kind ? pace.trend.bytes_per_second : 0;
}

/* Doubts the heap if a suspect of this kind would take it over the limit. */
static bool doubt_suspects(struct trial *trial, enum trend_kind kind, const char *reason)
{
    struct judged_heap *heap = trial->heap;
    double rate = rate_if(heap->spread.pace, kind);
    for (size_t i = 0; i < heap->findings.count; i++)
        rate = fmax(rate, rate_if(heap->findings.items[i].pace, kind));
    double limit = limit_of(trial->search);
    if (rate <= (heap->bytes_per_second <= limit ? limit - heap->bytes_per_second : limit))
        return true;
    heap->is_in_doubt = true;
    return warnings_add(&trial->search->doubts, "a part of %s grows by %s/s %s", trial->name,
                        units_bytes(rate_rounded(rate)).text, reason);
}

/* Whether a leak at the limit would be only a few samples in the whole recording. A limit of 0 asks
 * only for the leaks that the samples can show. */
static bool is_sampled_too_coarsely(const struct trial *trial)
{
    double bytes = limit_of(trial->search) * work_seconds(&trial->work);
    return bytes > 0 && bytes < LEAST_SAMPLES * trial->work.interval_bytes;
}

static bool doubt_unclear_growth(struct trial *trial)
{
    return doubt_suspects(trial, TREND_RECENT,
                          "near the end, but too few dumps follow to show whether that goes on; "
                          "record for longer") &&
           (!is_sampled_too_coarsely(trial) ||
            doubt_suspects(trial, TREND_SLIGHT,
                           "in too few samples to tell a leak from chance; record for longer, or "
                           "with a smaller sampling_interval_bytes"));
}

static bool find_stacks(struct trial *trial, struct error *error)
{
    struct leak_search *search = trial->search;
    struct judged_heap *heap = trial->heap;
    if (!growth_is_native(&heap->growth) ||
        (search->request->stacks == 0 && !spread_is_growing(&heap->spread)))
        return true;
    struct growth by_callstack;
    bool ok = growth_build(&by_callstack, &search->selection, NULL, heap->growth.heap, error) &&
              growing_stacks_build(&heap->stacks, &heap->findings, &heap->spread, &by_callstack,
                                   &search->sites, search->request->stacks);
    growth_free(&by_callstack);
    return ok;
}

static bool judge_classes(struct trial *trial, struct error *error)
{
    const struct leak_search *search = trial->search;
    const struct filter *filter = &search->request->filter;
    struct judged_heap *heap = trial->heap;
    java_findings_judge(&heap->findings, &heap->growth);
    /* What is retained is of the whole heap, and not of the part that a focus keeps. */
    if (filter->focus || filter->ignore)
        return true;
    if (!java_heaps_are_stored(heap->growth.trace))
        return warnings_add(trial->warnings, JAVA_NO_OBJECTS_MESSAGE);
    return java_findings_explain(&heap->findings, &heap->java, &heap->growth, &search->sites,
                                 search->request->limit, error);
}

static bool judge(struct trial *trial, struct error *error)
{
    struct judged_heap *heap = trial->heap;
    return findings_build(&heap->findings, &heap->growth, &trial->work) &&
           (growth_is_native(&heap->growth) || judge_classes(trial, error)) &&
           spread_build(&heap->spread, &heap->growth, &trial->work, &heap->findings,
                        &heap->bytes_per_second) &&
           find_stacks(trial, error) && doubt_little_work(trial) && doubt_unclear_growth(trial);
}

static void judged_heap_free(struct judged_heap *heap)
{
    growth_free(&heap->growth);
    free(heap->findings.items);
    spread_free(&heap->spread);
    growing_stacks_free(&heap->stacks);
    java_growth_free(&heap->java);
}

static bool search_heap(struct leak_search *search, uint32_t index, struct warnings *warnings,
                        struct error *error)
{
    struct judged_heap heap = {0};
    struct buffer name = {0};
    describe_heap(&name, search->sites.trace, index);
    struct trial trial = {
        .search = search, .heap = &heap, .name = buffer_text(&name), .warnings = warnings};
    bool ok = !name.failed &&
              growth_build(&heap.growth, &search->selection, &search->sites, index, error) &&
              (heap.growth.dumps.count == 0 || work_measure(&trial.work, &heap.growth));
    const char *obstacle = ok ? obstacle_of(&heap.growth) : NULL;
    ok = ok && (obstacle ? leave_out(&trial, obstacle)
                         : judge(&trial, error) && array_append(&search->heaps, heap));
    if (!ok || obstacle)
        judged_heap_free(&heap);
    buffer_free(&name);
    return ok;
}

static const struct judged_heap *fastest_leaking(const struct leak_search *search)
{
    const struct judged_heap *fastest = NULL;
    for (size_t i = 0; i < search->heaps.count; i++) {
        const struct judged_heap *heap = &search->heaps.items[i];
        if (heap->bytes_per_second > (fastest ? fastest->bytes_per_second : limit_of(search)))
            fastest = heap;
    }
    return fastest;
}

static bool conclude(struct leak_search *search)
{
    if (search->heaps.count == 0 && !warnings_at(&search->doubts, 0) &&
        !warnings_add(&search->doubts, NO_HEAP_JUDGED))
        return false;
    const struct judged_heap *fastest = fastest_leaking(search);
    const char *doubt = warnings_at(&search->doubts, 0);
    search->conclusion = fastest ? CONCLUSION_LEAK
                         : doubt ? CONCLUSION_CANNOT_TELL
                                 : CONCLUSION_NO_LEAK;
    if (!search->request->fail_above.text)
        return true;
    gate_pass(&search->gate);
    if (doubt)
        gate_doubt(&search->gate, "%s", doubt);
    struct buffer name = {0};
    if (fastest) {
        describe_heap(&name, search->sites.trace, fastest->growth.heap);
        gate_trip(&search->gate,
                  "%s leaks %" PRId64 " bytes a second (%s/min), which is over --fail-above %s",
                  buffer_text(&name), rate_rounded(fastest->bytes_per_second),
                  units_bytes(rate_rounded(60 * fastest->bytes_per_second)).text,
                  search->request->fail_above.text);
    }
    bool ok = !name.failed && !search->gate.reason.failed;
    buffer_free(&name);
    return ok;
}

bool leak_search_find(struct leak_search *search, const struct trace *trace,
                      const struct request *request, struct warnings *warnings, struct error *error)
{
    search->request = request;
    struct filter filter = filter_with_last_dump(request->filter);
    bool ok = request_select(&search->selection, trace, &filter, warnings, error) &&
              sites_init(&search->sites, trace, request->skips) &&
              recording_gaps_list(trace, &filter, &search->doubts);
    for (uint32_t i = 0; ok && i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (heap->has_samples && filter_keeps_heap(&filter, trace, &heap->row))
            ok = search_heap(search, i, warnings, error);
    }
    for (size_t i = 0; ok && warnings_at(&search->unjudged, i); i++)
        ok = warnings_add(warnings, "%s", warnings_at(&search->unjudged, i));
    return ok && conclude(search);
}

bool leak_search_check(const struct leak_search *search, struct error *error)
{
    if (search->heaps.count > 0)
        return true;
    /* A gap in the recording is often why the dumps are too few, so it comes first. */
    const char *reason = warnings_at(&search->doubts, 0);
    if (strcmp(reason, NO_HEAP_JUDGED) == 0 && warnings_at(&search->unjudged, 0))
        reason = warnings_at(&search->unjudged, 0);
    return fail(error, T2P_ERROR_NO_PROFILE,
                NO_HEAP_JUDGED ": %s; `trace_to_text top` shows what one dump holds", reason);
}

void leak_search_free(struct leak_search *search)
{
    for (size_t i = 0; i < search->heaps.count; i++)
        judged_heap_free(&search->heaps.items[i]);
    free(search->heaps.items);
    sites_free(&search->sites);
    selection_free(&search->selection);
    warnings_free(&search->doubts);
    warnings_free(&search->unjudged);
    gate_free(&search->gate);
}
