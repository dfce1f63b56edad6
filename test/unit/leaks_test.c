/* What leaks makes of a native heap's sites. trend_test.c tries the rule on many more shapes. */
#include "support/leak_fixture.h"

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
        MADE_TEST(recent_growth_adds_to_the_leaks),
        MADE_TEST(stacks_tell_the_callers_of_a_site_apart),
        MADE_TEST(coarse_sampling_clears_no_growth_over_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
