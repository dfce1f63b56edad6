/* What leaks makes of whole traces. trend_test.c tries the rule itself on many more shapes. */
#include <math.h>
#include <stdio.h>

#include "analysis/leak_search.h"
#include "output/sparkline.h"
#include "support/analysis_fixture.h"

enum {
    PID = 7,
    INTERVAL_BYTES = 4096,
    KIB = 1024,
    MIB = 1024 * 1024,
    MOST_SITES = 200,
};

static const int64_t SECOND_NS = 1000000000;

/* A heap of dumps that are a second apart. Its first site only churns. */
struct heap_plan {
    uint32_t pid;
    const char *name;
    uint64_t stacks[MOST_SITES], allocated[MOST_SITES], freed[MOST_SITES];
    size_t site_count;
    int64_t dumps;
};

static size_t plan_site(struct heap_plan *plan, const char *frames)
{
    plan->stacks[plan->site_count] = add_stack(frames);
    return plan->site_count++;
}

static struct heap_plan plan_heap(uint32_t pid, const char *name)
{
    struct heap_plan plan = {.pid = pid, .name = name};
    plan_site(&plan, "main;work");
    return plan;
}

static void set_live(struct heap_plan *plan, size_t site, int64_t kib)
{
    int64_t step = kib * KIB - (int64_t)(plan->allocated[site] - plan->freed[site]);
    *(step > 0 ? &plan->allocated[site] : &plan->freed[site]) += (uint64_t)llabs(step);
}

/* The dump's own timestamp is 0, so only its packet can tell the time. */
static void dump_with(struct heap_plan *plan, uint64_t churned_kib, struct span fields)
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

static void dump(struct heap_plan *plan, uint64_t churned_kib)
{
    dump_with(plan, churned_kib, span_of_text(""));
}

static struct heap_plan add_series(uint32_t pid, const int64_t *live_kib, size_t count)
{
    struct heap_plan plan = plan_heap(pid, "libc.malloc");
    size_t site = plan_site(&plan, "main;site");
    for (size_t i = 0; i < count; i++) {
        set_live(&plan, site, live_kib[i]);
        dump(&plan, 10000);
    }
    return plan;
}

#define KIBS(...) (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__}))

struct result {
    struct analysis analysis;
    struct request request;
    struct leak_search search;
    const struct judged_heap *heap; /* the first */
};

/* Against 100 KiB/s, and with two stacks. The request's filter may be set. */
static enum t2p_verdict judge(struct result *result)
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

static void forget(struct result *result)
{
    leak_search_free(&result->search);
    analysis_end(&result->analysis);
    made_tear_down(NULL);
    made_set_up(NULL);
}

static void assert_verdict(enum t2p_verdict verdict, const char *reason)
{
    struct result result = {0};
    assert_int_equal(judge(&result), verdict);
    assert_mentions(buffer_text(&result.search.gate.reason), reason);
    forget(&result);
}

static const char *function_of(const struct result *result, uint32_t site)
{
    return sites_names(&result->search.sites, site).function;
}

static struct finding finding_of(const int64_t *live_kib, size_t count)
{
    add_series(PID, live_kib, count);
    struct result result = {0};
    judge(&result);
    const struct finding *found = result.heap->findings.items;
    assert_int_equal(result.heap->findings.count, 2);
    struct finding finding = found[strcmp(function_of(&result, found->site), "site") != 0];
    int64_t expanded[32];
    const struct growth *growth = &result.heap->growth;
    growth_expand(growth, growth_series(growth, finding.series), expanded);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(expanded[i], live_kib[i] * KIB);
    forget(&result);
    return finding;
}

#define FINDING(...) finding_of(KIBS(__VA_ARGS__))

static void each_shape_gets_its_behavior(void **state)
{
    assert_int_equal(FINDING(0, 20, 40, 60, 80).behavior, BEHAVIOR_LEAK);
    assert_int_equal(FINDING(0, 0, 64, 64, 64, 128, 128, 128, 192, 192).behavior, BEHAVIOR_LEAK);
    assert_int_equal(FINDING(0, 100, 90, 300, 290, 500, 490, 700).behavior, BEHAVIOR_LEAK);
    assert_int_equal(FINDING(0, 0, 0, 0, 100, 200, 300).behavior, BEHAVIOR_LEAK);
    assert_int_equal(FINDING(0, 100, 200, 300, 400, 500, 0).behavior, BEHAVIOR_LEAK);
    assert_int_equal(FINDING(0, 8, 16, 24, 32).pace.trend.kind, TREND_SLIGHT);
    assert_int_equal(FINDING(0, 7000, 9100, 9730, 9919, 9976, 9993).pace.trend.kind, TREND_SLOWING);
    assert_int_equal(FINDING(0, 0, 0, 0, 0, 100, 200).pace.trend.kind, TREND_RECENT);
    /* It paused once early on, and filled up two thirds of the way through. */
    assert_int_equal(FINDING(0, 0, 200, 400, 400, 400, 400, 600, 600, 800, 1000, 1200, 1400, 1600,
                             1800, 2000, 2200, 2400, 2400, 2400, 2400, 2400, 2404, 2404, 2404, 2404,
                             2404)
                         .behavior,
                     BEHAVIOR_ONE_TIME);
    assert_int_equal(FINDING(0, 900, 900, 900, 900).behavior, BEHAVIOR_ONE_TIME);
    assert_int_equal(FINDING(0, 0, 0, 0, 900).behavior, BEHAVIOR_ONE_TIME);
    assert_int_equal(FINDING(0, 100, 100, 100, 9500, 100, 100).behavior, BEHAVIOR_TRANSIENT);
    assert_int_equal(FINDING(0, 300, 600, 900, 0, 300, 600, 900, 0, 300).behavior,
                     BEHAVIOR_TRANSIENT);
    assert_int_equal(FINDING(90, 0, 90, 0, 90, 0, 90, 0, 99, 0).behavior, BEHAVIOR_CHURN);
}

static void a_rate_counts_neither_a_large_start_nor_a_peak(void **state)
{
    assert_int_equal(FINDING(0, 50, 100, 150, 200).bytes_per_second, 50 * KIB);
    assert_int_equal(FINDING(0, 0, 100, 100, 200, 200, 300, 300, 400, 400).bytes_per_second,
                     50 * KIB);
    assert_int_equal(FINDING(0, 90050, 90100, 90150, 90200, 90250, 90300).bytes_per_second,
                     50 * KIB);
    assert_int_equal(FINDING(0, 100, 200, 300, 400, 9500, 600, 700, 800, 900).bytes_per_second,
                     100 * KIB);
}

static void the_manuals_example_is_a_leak(void **state)
{
    static const int64_t live_mib[] = {0, 40, 44, 43, 47, 46, 46, 46, 50, 49, 49, 0};
    struct heap_plan plan = plan_heap(PID, "libc.malloc");
    size_t site = plan_site(&plan, "main;open_screen");
    for (size_t i = 0; i < COUNT_OF(live_mib); i++) {
        set_live(&plan, site, live_mib[i] * KIB);
        dump(&plan, i == 6 || i == 7 ? 0 : 10000);
    }
    assert_verdict(T2P_TRIPPED, "libc.malloc leaks");
}

/* The site gains 200 KiB in each of `growing` intervals, and the process then churns so much in
 * each of `later` more. */
static void add_growth_then_rest(int64_t growing, int64_t later, uint64_t later_churn_kib)
{
    struct heap_plan plan = plan_heap(PID, "libc.malloc");
    size_t site = plan_site(&plan, "main;site");
    for (int64_t i = 0; i <= growing + later; i++) {
        set_live(&plan, site, 200 * (i < growing ? i : growing));
        dump(&plan, i <= growing ? 10000 : later_churn_kib);
    }
}

static void idleness_is_no_evidence(void **state)
{
    add_growth_then_rest(8, 30, 0);
    assert_verdict(T2P_TRIPPED, "204800 bytes a second");
    add_growth_then_rest(8, 7, 40);
    assert_verdict(T2P_TRIPPED, "204800 bytes a second");
    add_growth_then_rest(8, 7, 5000);
    assert_verdict(T2P_PASSED, "");
    add_growth_then_rest(3, 1, 0);
    assert_verdict(T2P_UNDECIDED, "at work in only 3 intervals");
    add_growth_then_rest(0, 9, 0);
    assert_verdict(T2P_PASSED, "");
    add_growth_then_rest(3000, 9, 0);
    assert_verdict(T2P_TRIPPED, "204800 bytes a second");
}

static void work_in_another_heap_of_the_process_counts(void **state)
{
    struct heap_plan pool = plan_heap(PID, "pool"), main_heap = plan_heap(PID, "libc.malloc");
    size_t site = plan_site(&pool, "main;fill");
    for (int64_t i = 0; i < 20; i++) {
        set_live(&pool, site, 500 * (i < 7 ? i : 7));
        dump(&pool, 0);
        dump(&main_heap, 10000);
    }
    assert_verdict(T2P_PASSED, "");
}

static void a_heap_with_few_dumps_blocks_the_verdict_only_if_it_grew(void **state)
{
    add_series(PID, KIBS(5, 5, 5, 5, 5, 5, 5, 5));
    add_series(PID + 1, KIBS(0, 900, 1800, 0));
    assert_verdict(T2P_UNDECIDED, "grew by 1.76 MiB, but has too few dumps");
    add_series(PID, KIBS(5, 5, 5, 5, 5, 5, 5, 5));
    add_series(PID + 1, KIBS(9000));
    assert_verdict(T2P_UNDECIDED, "continuous_dump_config");
    add_series(PID, KIBS(5, 5, 5, 5, 5, 5, 5, 5));
    add_series(PID + 1, KIBS(0, 300));
    assert_verdict(T2P_PASSED, "");
    add_series(PID, KIBS(0, 200, 400, 600, 800));
    add_series(PID + 1, KIBS(0, 90000));
    assert_verdict(T2P_TRIPPED, "pid 7");
    add_series(PID, KIBS(0, 5, 5, 5));
    assert_verdict(T2P_UNDECIDED, "no heap can be judged");
}

static void a_profiler_that_stopped_early_clears_only_the_time_before(void **state)
{
    for (int has_window = 0; has_window < 2; has_window++) {
        struct heap_plan plan = add_series(PID, KIBS(5, 5, 5, 5, 5, 5, 5, 5));
        dump_with(&plan, 100, NUMBER(ProcessHeapSamples, buffer_overran, 1));
        struct result result = {.request.filter.to = {has_window, false, 7 * SECOND_NS}};
        assert_int_equal(judge(&result), has_window ? T2P_PASSED : T2P_UNDECIDED);
        assert_mentions(buffer_text(&result.search.gate.reason), has_window ? "" : "block_client");
        forget(&result);
    }
    struct heap_plan plan = add_series(PID, KIBS(5, 5, 5, 5, 5, 5, 5, 5));
    dump_with(&plan, 100, heap_sample(999, 4096, 0));
    assert_verdict(T2P_UNDECIDED, "callstacks were lost");
}

static void small_leaks_add_up(void **state)
{
    struct heap_plan plan = plan_heap(PID, "libc.malloc");
    size_t first = plan_site(&plan, "main;first"), second = plan_site(&plan, "main;second");
    for (int64_t i = 0; i < 8; i++) {
        set_live(&plan, first, 60 * i);
        set_live(&plan, second, 70 * i);
        dump(&plan, 10000);
    }
    assert_verdict(T2P_TRIPPED, "133120 bytes a second");
}

static void recent_growth_adds_to_the_leaks(void **state)
{
    for (int64_t late_kib = 20; late_kib <= 70; late_kib += 50) {
        struct heap_plan plan = plan_heap(PID, "libc.malloc");
        size_t leak = plan_site(&plan, "main;leak"), late = plan_site(&plan, "main;late");
        for (int64_t i = 0; i <= 30; i++) {
            set_live(&plan, leak, 70 * i);
            set_live(&plan, late, i > 23 ? late_kib * (i - 23) : 0);
            dump(&plan, 10000);
        }
        assert_verdict(late_kib == 20 ? T2P_PASSED : T2P_UNDECIDED, "");
    }
}

static void other_sites_do_not_keep_a_warm_up_going(void **state)
{
    static const int64_t buffer_kib[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 100, 50, 0};
    struct heap_plan plan = plan_heap(PID, "libc.malloc");
    size_t cache = plan_site(&plan, "main;cache"), buffer = plan_site(&plan, "main;buffer");
    for (int64_t i = 0; i < 15; i++) {
        set_live(&plan, cache, 600 * (i < 9 ? i : 9));
        set_live(&plan, buffer, buffer_kib[i]);
        dump(&plan, 10000);
    }
    assert_verdict(T2P_PASSED, "");
}

/* The cache levels off, and then the pool takes a few blocks. */
static void other_sites_do_not_keep_a_filling_cache_going(void **state)
{
    struct heap_plan plan = plan_heap(PID, "libc.malloc");
    size_t cache = plan_site(&plan, "main;cache"), first_pool = plan.site_count;
    for (int i = 0; i < 6; i++) {
        char frames[32];
        snprintf(frames, sizeof frames, "main;pool_%d", i);
        plan_site(&plan, frames);
    }
    for (size_t at = 0; at <= 40; at++) {
        set_live(&plan, cache, lround(300000 * (1 - exp(-0.25 * (double)at))));
        for (size_t i = 0; i < 6; i++)
            set_live(&plan, first_pool + i, at >= 8 + 4 * i ? 400 : 0);
        dump(&plan, 10000);
    }
    assert_verdict(T2P_PASSED, "");
}

/* Each of `count` sites loads so much once, one after another. Beside them are a leak of 50 KiB/s
 * and a large sawtooth. */
static void add_loads(size_t count, int64_t kib)
{
    struct heap_plan plan = plan_heap(PID, "libc.malloc");
    size_t leak = plan_site(&plan, "main;leak"), batch = plan_site(&plan, "main;batch");
    for (size_t i = 0; i < count; i++) {
        char frames[64];
        snprintf(frames, sizeof frames, "%s;serve;parse;site_%zu", i % 2 ? "main" : "thread;loop",
                 i);
        plan_site(&plan, frames);
    }
    for (size_t at = 0; at <= 20; at++) {
        set_live(&plan, leak, 50 * (int64_t)at);
        set_live(&plan, batch, 90000 * (int64_t)(at % 7));
        for (size_t i = 0; i < count * at / 20; i++)
            set_live(&plan, batch + 1 + i, kib);
        dump(&plan, 10000);
    }
}

static void spread_growth_is_named_by_its_deepest_caller(void **state)
{
    add_loads(100, 30);
    struct result result = {0};
    assert_int_equal(judge(&result), T2P_TRIPPED);
    const struct spread *spread = &result.heap->spread;
    assert_true(spread_is_growing(spread));
    assert_string_equal(function_of(&result, spread->caller), "parse");
    assert_int_equal(lround(100 * spread->share), 75);
    assert_in_range(spread->site_count, 40, 100);
    assert_int_equal(spread->stacks.count, 2);
    assert_int_equal(findings_of(&result.heap->findings, BEHAVIOR_LEAK).count, 1);
    forget(&result);
    add_loads(3, 9000);
    assert_verdict(T2P_PASSED, "");
}

static void many_large_swings_do_not_hide_spread_growth(void **state)
{
    enum {
        SWINGING = 30,
        SMALL = 150
    };
    for (int64_t kib = 0; kib <= 20; kib += 20) {
        struct heap_plan plan = plan_heap(PID, "libc.malloc");
        for (int i = 0; i < SWINGING + SMALL; i++) {
            char frames[32];
            snprintf(frames, sizeof frames, "main;site_%d", i);
            plan_site(&plan, frames);
        }
        for (size_t at = 0; at <= 20; at++) {
            for (size_t i = 0; i < SWINGING; i++)
                set_live(&plan, 1 + i, 5000 * (int64_t)((at + i % 2) % 7));
            for (size_t i = 0; i < SMALL * at / 20; i++)
                set_live(&plan, 1 + SWINGING + i, kib);
            dump(&plan, 10000);
        }
        assert_verdict(kib > 0 ? T2P_TRIPPED : T2P_PASSED, kib > 0 ? "leaks 15" : "");
    }
}

/* A last phase begins beneath a sawtooth. Before it, the small sites creep at under the limit. */
static void smaller_sums_do_not_make_a_leak_of_recent_growth(void **state)
{
    enum {
        LARGE = 10,
        SMALL = 180
    };
    struct heap_plan plan = plan_heap(PID, "libc.malloc");
    size_t batch = plan_site(&plan, "main;batch");
    for (int i = 0; i < LARGE + SMALL; i++) {
        char frames[32];
        snprintf(frames, sizeof frames, "main;site_%d", i);
        plan_site(&plan, frames);
    }
    for (int64_t at = 0; at <= 30; at++) {
        set_live(&plan, batch, 200000 * (at % 5));
        for (size_t i = 0; i < LARGE; i++)
            set_live(&plan, batch + 1 + i, at > 22 ? 800 * (at - 22) : 600 * (at % 2));
        for (int64_t i = 0; i < 2 * at + (at > 22 ? 15 * (at - 22) : 0); i++)
            set_live(&plan, batch + 1 + LARGE + (size_t)i, 40);
        dump(&plan, 10000);
    }
    assert_verdict(T2P_UNDECIDED, "near the end");
}

static void stacks_tell_the_callers_of_a_site_apart(void **state)
{
    for (int has_focus = 0; has_focus < 2; has_focus++) {
        struct heap_plan plan = plan_heap(PID, "libc.malloc");
        plan_site(&plan, "main;slow;copy;malloc");
        plan_site(&plan, "main;middling;copy;malloc");
        plan_site(&plan, "main;fast;copy;malloc");
        for (int64_t i = 0; i < 8; i++) {
            for (size_t site = 1; site <= 3; site++)
                set_live(&plan, site, 50 * i * (int64_t)site);
            dump(&plan, 10000);
        }
        struct result result = {.request.filter.focus = has_focus ? "slow" : NULL};
        assert_int_equal(judge(&result), has_focus ? T2P_PASSED : T2P_TRIPPED);
        struct stack_range range = result.heap->findings.items[0].stacks;
        const struct growing_stack *stack = &result.heap->stacks.items[range.first];
        assert_int_equal(range.count, has_focus ? 1 : 2);
        assert_int_equal(stack->bytes_per_second, (has_focus ? 50 : 150) * KIB);
        assert_int_equal(stack->depth, 3);
        assert_string_equal(function_of(&result, stack->frames[1]), has_focus ? "slow" : "fast");
        forget(&result);
    }
}

static void coarse_sampling_clears_no_growth_over_the_limit(void **state)
{
    for (uint64_t interval = INTERVAL_BYTES; interval <= MIB; interval *= MIB / INTERVAL_BYTES) {
        struct heap_plan plan = plan_heap(PID, "libc.malloc");
        size_t site = plan_site(&plan, "main;site");
        for (int64_t i = 0; i < 13; i++) {
            set_live(&plan, site, i / 2 * KIB);
            dump_with(&plan, 10000, NUMBER(ProcessHeapSamples, sampling_interval_bytes, interval));
        }
        assert_verdict(interval == MIB ? T2P_UNDECIDED : T2P_TRIPPED,
                       interval == MIB ? "sampling_interval_bytes" : "leaks");
    }
}

static struct span rooted_object(uint64_t id, const char *class_name, uint64_t bytes)
{
    return FIELDS(NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, id),
                         NUMBER(HeapGraphObject, type_id, id),
                         NUMBER(HeapGraphObject, self_size, bytes)),
                  NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, id),
                         TEXT(HeapGraphType, class_name, class_name)),
                  NESTED(HeapGraph, roots, NUMBER(HeapGraphRoot, object_ids, id),
                         NUMBER(HeapGraphRoot, root_type, 1)));
}

static void add_graph(int64_t second, struct span objects)
{
    add_packet(second * SECOND_NS,
               NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, PID), objects));
}

static void add_graphs(const int64_t *live_kib, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_graph((int64_t)i + 1, rooted_object(1, "Kept", (uint64_t)live_kib[i] * KIB));
}

static void a_few_java_dumps_clear_no_heap_that_grew(void **state)
{
    add_graphs(KIBS(10, 9000, 8990, 30000));
    assert_verdict(T2P_UNDECIDED, "4 dumps are too few");
    add_graphs(KIBS(10, 9000, 9000));
    assert_verdict(T2P_UNDECIDED, "3 dumps are too few");
    add_graphs(KIBS(9000, 9050, 9020));
    assert_verdict(T2P_PASSED, "");
    add_graphs(KIBS(10, 9000));
    assert_verdict(T2P_TRIPPED, "leaks");
}

static void java_dumps_that_a_full_buffer_cut_off_clear_nothing(void **state)
{
    add_graphs(KIBS(10, 10, 10));
    add_packet(4 * SECOND_NS,
               NESTED(TracePacket, trace_stats,
                      NESTED(TraceStats, buffer_stats, NUMBER(BufferStats, chunks_discarded, 3))));
    assert_verdict(T2P_UNDECIDED, "a trace buffer filled up");
}

static void a_java_dump_with_no_roots_clears_nothing(void **state)
{
    add_graphs(KIBS(9000));
    add_graph(2, FIELDS(NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, 1),
                               NUMBER(HeapGraphObject, type_id, 1),
                               NUMBER(HeapGraphObject, self_size, MIB)),
                        NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, 1),
                               TEXT(HeapGraphType, class_name, "Kept"))));
    add_graph(3, rooted_object(1, "Kept", MIB));
    assert_verdict(T2P_UNDECIDED, "has no roots");
}

static void a_java_class_can_leak_and_another_can_vanish(void **state)
{
    for (uint64_t dump = 1; dump <= 5; dump++) {
        struct span kept = rooted_object(1, "Kept", dump * MIB);
        add_graph((int64_t)dump,
                  dump < 3 ? FIELDS(kept, rooted_object(2, "Dropped", dump * MIB)) : kept);
    }
    struct result result = {0};
    assert_int_equal(judge(&result), T2P_TRIPPED);
    const struct finding *found = result.heap->findings.items;
    assert_int_equal(result.heap->findings.count, 2);
    assert_string_equal(function_of(&result, found[0].site), "Kept");
    assert_int_equal(found[0].bytes_per_second, MIB);
    assert_int_equal(found[1].behavior, BEHAVIOR_TRANSIENT);
    assert_int_equal(found[1].last_bytes, 0);
    forget(&result);
}

static void a_sparkline_loses_no_peak(void **state)
{
    assert_string_equal(sparkline_of(KIBS(10, 11, 12, 13, 14, 15, 16, 17)).text, "▁▂▃▄▅▆▇█");
    assert_string_equal(sparkline_of(KIBS(5, 5)).text, "▁▁");
    int64_t spike[160] = {[21] = INT64_MAX};
    assert_string_equal(sparkline_of(spike, COUNT_OF(spike)).text, "▁▁█▁▁▁▁▁▁▁▁▁▁▁▁▁");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(each_shape_gets_its_behavior),
        MADE_TEST(a_rate_counts_neither_a_large_start_nor_a_peak),
        MADE_TEST(the_manuals_example_is_a_leak),
        MADE_TEST(idleness_is_no_evidence),
        MADE_TEST(work_in_another_heap_of_the_process_counts),
        MADE_TEST(a_heap_with_few_dumps_blocks_the_verdict_only_if_it_grew),
        MADE_TEST(a_profiler_that_stopped_early_clears_only_the_time_before),
        MADE_TEST(small_leaks_add_up),
        MADE_TEST(spread_growth_is_named_by_its_deepest_caller),
        MADE_TEST(stacks_tell_the_callers_of_a_site_apart),
        MADE_TEST(coarse_sampling_clears_no_growth_over_the_limit),
        MADE_TEST(a_few_java_dumps_clear_no_heap_that_grew),
        MADE_TEST(other_sites_do_not_keep_a_warm_up_going),
        MADE_TEST(java_dumps_that_a_full_buffer_cut_off_clear_nothing),
        MADE_TEST(a_java_class_can_leak_and_another_can_vanish),
        MADE_TEST(recent_growth_adds_to_the_leaks),
        MADE_TEST(other_sites_do_not_keep_a_filling_cache_going),
        MADE_TEST(many_large_swings_do_not_hide_spread_growth),
        MADE_TEST(smaller_sums_do_not_make_a_leak_of_recent_growth),
        MADE_TEST(a_java_dump_with_no_roots_clears_nothing),
        MADE_TEST(a_sparkline_loses_no_peak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
