/* What leaks makes of the sum of a heap's sites. */
#include <math.h>
#include <stdio.h>

#include "support/leak_fixture.h"

static void plan_sites(struct heap_plan *plan, const char *name, int count)
{
    for (int i = 0; i < count; i++) {
        char frames[32];
        snprintf(frames, sizeof frames, "main;%s_%d", name, i);
        plan_site(plan, frames);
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
    plan_sites(&plan, "pool", 6);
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
        plan_sites(&plan, "site", SWINGING + SMALL);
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
    plan_sites(&plan, "site", LARGE + SMALL);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(other_sites_do_not_keep_a_warm_up_going),
        MADE_TEST(other_sites_do_not_keep_a_filling_cache_going),
        MADE_TEST(spread_growth_is_named_by_its_deepest_caller),
        MADE_TEST(many_large_swings_do_not_hide_spread_growth),
        MADE_TEST(smaller_sums_do_not_make_a_leak_of_recent_growth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
