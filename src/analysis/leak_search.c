#include "analysis/leak_search.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "analysis/titles.h"
#include "base/text.h"

bool leak_search_prepare(struct request *request, struct error *error)
{
    (void)error;
    filter_need(&request->filter, T2P_KIND_HEAP | T2P_KIND_JAVA_HEAP,
                "leaks follows heap or Java dumps");
    return true;
}

static void judge(struct leak_search *search, const finding_array *findings)
{
    const struct threshold *rate = &search->request->fail_above;
    if (!rate->text)
        return;
    gate_pass(&search->gate);
    /* A rate is rounded, and no leak is as slow as 0. */
    if (findings->count > 0 && findings->items[0].behavior == BEHAVIOR_LEAK &&
        fmax((double)findings->items[0].bytes_per_second, DBL_MIN) > rate->quantity.amount)
        gate_trip(&search->gate,
                  "a leak grows by %" PRId64 " bytes a second, which is over --fail-above %s",
                  findings->items[0].bytes_per_second, rate->text);
}

static bool search_heap(struct leak_search *search, uint32_t heap, struct warnings *warnings,
                        struct error *error)
{
    if (!array_extend_to(&search->heaps, search->heaps.count + 1))
        return false;
    struct judged_heap *judged = &search->heaps.items[search->heaps.count - 1];
    if (!growth_build(&judged->growth, &search->sites, heap, &search->request->filter, error))
        return false;
    const char *obstacle = leaks_obstacle(&judged->growth);
    if (!obstacle) {
        bool ok = leaks_find(&judged->growth, &judged->findings);
        judge(search, &judged->findings);
        return ok;
    }
    struct buffer name = {0};
    describe_heap(&name, search->sites.trace, heap);
    size_t dumps = judged->growth.dumps.count;
    bool ok = warnings_add(warnings, "%s, with %zu dump%s, is not judged: %s", buffer_text(&name),
                           dumps, plural(dumps), obstacle) &&
              !name.failed;
    buffer_free(&name);
    growth_free(&judged->growth);
    search->heaps.count--;
    return ok;
}

bool leak_search_find(struct leak_search *search, const struct trace *trace,
                      const struct request *request, struct warnings *warnings, struct error *error)
{
    search->request = request;
    struct filter filter = filter_with_last_dump(request->filter);
    if (!request_select(&search->selection, trace, &filter, warnings, error) ||
        !sites_init(&search->sites, trace, request->skips))
        return false;
    for (uint32_t i = 0; i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (heap->has_samples && filter_keeps_heap(&filter, trace, &heap->row) &&
            !search_heap(search, i, warnings, error))
            return false;
    }
    return search->heaps.count > 0 ||
           fail(error, T2P_ERROR_NO_PROFILE,
                "no heap can be judged for leaks, as the warnings say; `trace_to_text top` shows "
                "what one dump holds, and `trace_to_text diff` compares two");
}

void leak_search_free(struct leak_search *search)
{
    for (size_t i = 0; i < search->heaps.count; i++) {
        growth_free(&search->heaps.items[i].growth);
        free(search->heaps.items[i].findings.items);
    }
    free(search->heaps.items);
    sites_free(&search->sites);
    selection_free(&search->selection);
    gate_free(&search->gate);
}
