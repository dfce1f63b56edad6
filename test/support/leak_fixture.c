#include "support/leak_fixture.h"

size_t plan_site(struct heap_plan *plan, const char *frames)
{
    plan->stacks[plan->site_count] = add_stack(frames);
    return plan->site_count++;
}

struct heap_plan plan_heap(uint32_t pid, const char *name)
{
    struct heap_plan plan = {.pid = pid, .name = name};
    plan_site(&plan, "main;work");
    return plan;
}

void set_live(struct heap_plan *plan, size_t site, int64_t kib)
{
    int64_t step = kib * KIB - (int64_t)(plan->allocated[site] - plan->freed[site]);
    *(step > 0 ? &plan->allocated[site] : &plan->freed[site]) += (uint64_t)llabs(step);
}

/* The dump's own timestamp is 0, so only its packet can tell the time. */
void dump_with(struct heap_plan *plan, uint64_t churned_kib, struct span fields)
{
    plan->allocated[0] = plan->freed[0] += churned_kib * KIB;
    struct span samples[MOST_SITES + 1] = {0};
    for (size_t i = 0; i < plan->site_count; i++)
        samples[i] = heap_sample(plan->stacks[i], plan->allocated[i], plan->freed[i]);
    add_packet(
        ++plan->dumps * SECOND_NS,
        NESTED(TracePacket, profile_packet,
               NESTED(ProfilePacket, process_dumps, NUMBER(ProcessHeapSamples, pid, plan->pid),
                      TEXT(ProcessHeapSamples, heap_name, plan->name),
                      NUMBER(ProcessHeapSamples, sampling_interval_bytes, INTERVAL_BYTES),
                      made_joined(samples), fields)));
}

void dump(struct heap_plan *plan, uint64_t churned_kib)
{
    dump_with(plan, churned_kib, span_of_text(""));
}

enum t2p_verdict judge(struct result *result)
{
    analysis_begin(&result->analysis, NULL);
    struct t2p_converter *converter = result->analysis.converter;
    result->request.skips = &result->analysis.skips;
    result->request.stacks = 2;
    result->request.filter.flags = T2P_TIMED_DUMPS;
    result->request.fail_above = (struct threshold){"100K", {100 * KIB, DIMENSION_BYTES}};
    assert_true(leak_search_prepare(&result->request, &converter->error));
    assert_true(leak_search_find(&result->search, &converter->trace, &result->request,
                                 &converter->warnings, &converter->error));
    result->heap = result->search.heaps.items;
    return result->search.gate.verdict;
}

void forget(struct result *result)
{
    leak_search_free(&result->search);
    analysis_end(&result->analysis);
    made_tear_down(NULL);
    made_set_up(NULL);
}

void assert_verdict(enum t2p_verdict verdict, const char *reason)
{
    struct result result = {0};
    assert_int_equal(judge(&result), verdict);
    assert_mentions(buffer_text(&result.search.gate.reason), reason);
    forget(&result);
}

const char *function_of(const struct result *result, uint32_t site)
{
    return sites_names(&result->search.sites, site).function;
}
