/* The leak rule, on exact series and on simulated programs that heapprofd samples. */
#include "analysis/leaks.h"

#include <math.h>
#include <stdio.h>

#include "support/analysis_fixture.h"

enum {
    PID = 7,
    INTERVAL_BYTES = 4096,
    KIB = 1024,
    MIB = 1024 * 1024,
};

static const int64_t SECOND_NS = 1000000000;

/* The dump's own timestamp is 0, so only its packet can tell the time. */
static void add_untimed_dump(int64_t time_ns, struct span fields)
{
    add_packet(time_ns,
               NESTED(TracePacket, profile_packet,
                      NESTED(ProfilePacket, process_dumps, NUMBER(ProcessHeapSamples, pid, PID),
                             NUMBER(ProcessHeapSamples, sampling_interval_bytes, INTERVAL_BYTES),
                             fields)));
}

struct verdicts {
    struct analysis analysis;
    struct growth growth;
    finding_array findings;
};

static void judge(struct verdicts *verdicts)
{
    *verdicts = (struct verdicts){0};
    analysis_begin(&verdicts->analysis, NULL);
    struct t2p_converter *converter = verdicts->analysis.converter;
    assert_true(growth_build(&verdicts->growth, &verdicts->analysis.sites, 0, &converter->filter,
                             &converter->error));
    assert_true(leaks_find(&verdicts->growth, &verdicts->findings));
}

static void forget(struct verdicts *verdicts)
{
    free(verdicts->findings.items);
    growth_free(&verdicts->growth);
    analysis_end(&verdicts->analysis);
    made_tear_down(NULL);
    made_set_up(NULL);
}

/* One site, with these live KiB in dumps a second apart. A dump that changes nothing is empty. */
static void add_series(const int64_t *live_kib, size_t count)
{
    uint64_t stack = add_stack("main;site"), allocated = 0, freed = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t step = (live_kib[i] - (i > 0 ? live_kib[i - 1] : 0)) * KIB;
        *(step > 0 ? &allocated : &freed) += (uint64_t)llabs(step);
        add_untimed_dump((int64_t)(i + 1) * SECOND_NS,
                         step != 0 ? heap_sample(stack, allocated, freed) : span_of_text(""));
    }
}

static struct finding finding_of(const int64_t *live_kib, size_t count)
{
    add_series(live_kib, count);
    struct verdicts verdicts;
    judge(&verdicts);
    assert_int_equal(verdicts.findings.count, 1);
    int64_t expanded[32];
    growth_expand(&verdicts.growth, growth_series(&verdicts.growth, 0), expanded);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(expanded[i], live_kib[i] * KIB);
    struct finding finding = verdicts.findings.items[0];
    forget(&verdicts);
    return finding;
}

#define FINDING(...) finding_of((int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

static void each_shape_gets_its_behavior(void **state)
{
    assert_int_equal(FINDING(0, 10, 20, 30, 40).behavior, BEHAVIOR_LEAK);
    assert_int_equal(FINDING(0, 0, 64, 64, 64, 128, 128, 128, 192, 192).behavior, BEHAVIOR_LEAK);
    assert_int_equal(FINDING(0, 100, 90, 300, 290, 500, 490).behavior, BEHAVIOR_LEAK);
    /* Too little; too late; and a cache that has all but filled. */
    assert_int_equal(FINDING(0, 8, 16, 24, 32).behavior, BEHAVIOR_SUSPECT);
    assert_int_equal(FINDING(0, 0, 0, 0, 100, 200, 300).behavior, BEHAVIOR_SUSPECT);
    assert_int_equal(FINDING(0, 7000, 9100, 9730, 9919, 9976, 9993).behavior, BEHAVIOR_SUSPECT);
    assert_int_equal(FINDING(0, 900, 900, 900, 900).behavior, BEHAVIOR_ONE_TIME);
    assert_int_equal(FINDING(0, 0, 0, 0, 900).behavior, BEHAVIOR_ONE_TIME);
    assert_int_equal(FINDING(0, 100, 200, 300, 400, 500, 0).behavior, BEHAVIOR_TRANSIENT);
    assert_int_equal(FINDING(90, 0, 90, 0, 90, 0, 90, 0, 99, 0).behavior, BEHAVIOR_CHURN);
}

static void a_rate_counts_unchanged_dumps_and_not_a_large_start(void **state)
{
    assert_int_equal(FINDING(0, 50, 100, 150, 200).bytes_per_second, 50 * KIB);
    assert_in_range(FINDING(0, 0, 100, 100, 200, 200, 300, 300, 400, 400).bytes_per_second,
                    47 * KIB, 53 * KIB);
    struct finding started = FINDING(0, 90050, 90100, 90150, 90200, 90250, 90300);
    assert_int_equal(started.behavior, BEHAVIOR_LEAK);
    assert_int_equal(started.bytes_per_second, 50 * KIB);
}

static void growth_beneath_a_passing_peak_is_suspect(void **state)
{
    struct finding finding = FINDING(0, 100, 200, 300, 400, 9500, 600, 700, 800, 900);
    assert_int_equal(finding.behavior, BEHAVIOR_SUSPECT);
    assert_int_equal(finding.bytes_per_second, 100 * KIB);
    assert_int_equal(FINDING(9000, 100, 200, 300, 400, 500, 600).behavior, BEHAVIOR_SUSPECT);
    /* A peak over a steady size, and a buffer that fills and is flushed. */
    assert_int_equal(FINDING(0, 100, 100, 100, 9500, 100, 100).behavior, BEHAVIOR_TRANSIENT);
    assert_int_equal(FINDING(0, 300, 600, 900, 0, 300, 600, 900, 0, 300).behavior,
                     BEHAVIOR_TRANSIENT);
}

static void four_dumps_are_too_few(void **state)
{
    add_series((int64_t[]){100, 200, 300, 400}, 4);
    struct verdicts verdicts;
    judge(&verdicts);
    assert_mentions(leaks_obstacle(&verdicts.growth), "too few dumps");
    assert_int_equal(verdicts.findings.count, 0);
    forget(&verdicts);
}

static void a_java_class_can_leak_and_another_can_vanish(void **state)
{
    for (uint64_t dump = 1; dump <= 5; dump++) {
        struct span graph = span_of_text("");
        for (uint64_t id = 1; id <= (dump < 3 ? 2 : 1); id++)
            graph = FIELDS(graph,
                           NESTED(HeapGraph, objects, NUMBER(HeapGraphObject, id, id),
                                  NUMBER(HeapGraphObject, type_id, id),
                                  NUMBER(HeapGraphObject, self_size, dump * MIB)),
                           NESTED(HeapGraph, types, NUMBER(HeapGraphType, id, id),
                                  TEXT(HeapGraphType, class_name, id == 1 ? "Kept" : "Dropped")),
                           NESTED(HeapGraph, roots, NUMBER(HeapGraphRoot, object_ids, id),
                                  NUMBER(HeapGraphRoot, root_type, 1)));
        add_packet((int64_t)dump * SECOND_NS,
                   NESTED(TracePacket, heap_graph, NUMBER(HeapGraph, pid, PID), graph));
    }
    struct verdicts verdicts;
    judge(&verdicts);
    const struct finding *found = verdicts.findings.items;
    assert_int_equal(verdicts.findings.count, 2);
    assert_string_equal(analysis_site_text(&verdicts.analysis, found[0].site), "Kept");
    assert_int_equal(found[0].bytes_per_second, MIB);
    assert_int_equal(found[1].behavior, BEHAVIOR_TRANSIENT);
    assert_int_equal(found[1].last_bytes, 0);
    forget(&verdicts);
}

/* What a simulated site does. The first three are the planted leaks. */
enum habit {
    LEAKS,
    LEAKS_AMID_CHURN,
    LEAKS_AFTER_A_LARGE_START,
    REPLACES_ITS_BLOCKS,
    FLUCTUATES,
    ALLOCATES_ONCE,
    PEAKS,
    FILLS_AND_FLUSHES,
    WARMS_UP,
    HABIT_COUNT,
};

enum {
    PLANTED_HABITS = 3,
    SITES_PER_HABIT = 5,
    SITE_COUNT = HABIT_COUNT * SITES_PER_HABIT,
    RUN_SECONDS = 60,
};

struct simulated_site {
    enum habit habit;
    uint64_t stack;
    double size;    /* in bytes: what it leaks in the run, or else about the most it holds */
    double moment;  /* from 0 to 1: when it acts, or how fast */
    double held;    /* the true bytes that it means to free, at the dump before */
    double samples; /* those of them that were sampled */
    uint64_t allocated, freed;
};

static double uniform(uint64_t *seed)
{
    return ((double)random_below(seed, 1 << 30) + 0.5) / (1 << 30);
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

/* How many of `count` things are picked, each by this chance. */
static double binomial(uint64_t *seed, double count, double chance)
{
    if (count > 200)
        return fmin(count, fmax(0, round(count * chance +
                                         normal(seed) * sqrt(count * chance * (1 - chance)))));
    double picked = 0;
    for (int i = 0; i < count; i++)
        picked += uniform(seed) < chance;
    return picked;
}

/* heapprofd samples bytes as a Poisson process. */
static double samples_in(uint64_t *seed, double bytes)
{
    double mean = bytes / INTERVAL_BYTES, count = 0;
    if (mean > 50)
        return fmax(0, round(mean + normal(seed) * sqrt(mean)));
    while ((mean += log(uniform(seed))) > 0)
        count++;
    return count;
}

/* The true bytes that it holds, beside its leak, when `progress` of the run has passed. */
static double held_at(const struct simulated_site *site, double progress, uint64_t *seed)
{
    switch (site->habit) {
    case LEAKS_AMID_CHURN:
        return site->size * site->moment / 4 * (0.5 + uniform(seed));
    case LEAKS_AFTER_A_LARGE_START:
        return progress > 0 ? 20 * site->size : 0;
    case REPLACES_ITS_BLOCKS:
        return site->size;
    case FLUCTUATES:
        return site->size * uniform(seed);
    case ALLOCATES_ONCE:
        return progress > site->moment ? site->size : 0;
    case PEAKS:
        return site->size * fmax(0, 1 - fabs(progress - 0.1 - 0.7 * site->moment) * 5);
    case FILLS_AND_FLUSHES:
        return site->size * fmod(progress * (1.5 + 2 * site->moment), 1);
    case WARMS_UP:
        return site->size * (1 - exp(-progress * (8 + 12 * site->moment)));
    default:
        return 0;
    }
}

static void advance(struct simulated_site *site, double progress, double step, uint64_t *seed)
{
    bool replaces = site->habit == LEAKS_AMID_CHURN || site->habit == REPLACES_ITS_BLOCKS ||
                    site->habit == FLUCTUATES;
    double held = held_at(site, progress, seed), kept = replaces ? 0 : fmin(held, site->held);
    double freed = kept < site->held ? binomial(seed, site->samples, 1 - kept / site->held) : 0;
    double added = samples_in(seed, held - kept);
    double leaked = (int)site->habit < PLANTED_HABITS ? samples_in(seed, site->size * step) : 0;
    site->held = held;
    site->samples += added - freed;
    site->allocated += (uint64_t)(added + leaked) * INTERVAL_BYTES;
    site->freed += (uint64_t)freed * INTERVAL_BYTES;
}

static void simulate(struct simulated_site *sites, size_t dump_count, uint64_t seed)
{
    for (size_t i = 0; i < SITE_COUNT; i++) {
        char frames[64];
        snprintf(frames, sizeof frames, "main;%zu;malloc", i);
        sites[i] = (struct simulated_site){.habit = i % HABIT_COUNT, .stack = add_stack(frames)};
        sites[i].size = 256 * KIB * pow(256, uniform(&seed));
        sites[i].moment = uniform(&seed);
    }
    double before = 0;
    for (size_t dump = 0; dump < dump_count; dump++) {
        double jitter = dump == 0 || dump + 1 == dump_count ? 0 : 0.6 * (uniform(&seed) - 0.5);
        double progress = ((double)dump + jitter) / (double)(dump_count - 1);
        struct span samples[SITE_COUNT + 1] = {0};
        for (size_t i = 0; i < SITE_COUNT; i++) {
            advance(&sites[i], progress, progress - before, &seed);
            samples[i] = heap_sample(sites[i].stack, sites[i].allocated, sites[i].freed);
        }
        before = progress;
        add_untimed_dump((int64_t)((1 + progress * RUN_SECONDS) * 1e9), made_joined(samples));
    }
}

struct score {
    int planted, found, rated_well, innocent, accused;
};

static void score_run(struct score *score, size_t dump_count, uint64_t seed)
{
    struct simulated_site sites[SITE_COUNT];
    simulate(sites, dump_count, seed);
    struct verdicts verdicts;
    judge(&verdicts);
    score->planted += PLANTED_HABITS * SITES_PER_HABIT;
    score->innocent += SITE_COUNT - PLANTED_HABITS * SITES_PER_HABIT;
    for (size_t i = 0; i < verdicts.findings.count; i++) {
        const struct finding *finding = &verdicts.findings.items[i];
        const struct simulated_site *site =
            &sites[strtol(analysis_site_text(&verdicts.analysis, finding->site), NULL, 10)];
        bool is_planted = (int)site->habit < PLANTED_HABITS;
        if (finding->behavior != BEHAVIOR_LEAK)
            continue;
        /* Sampling alone moves a total by the root of the number of its samples. */
        double error = fabs((double)finding->bytes_per_second * RUN_SECONDS / site->size - 1);
        score->rated_well += is_planted && error < 0.1 + 3 / sqrt(site->size / INTERVAL_BYTES);
        score->found += is_planted;
        score->accused += !is_planted;
    }
    forget(&verdicts);
}

static void planted_leaks_are_found_among_noise(void **state)
{
    static const size_t dump_counts[] = {5, 7, 11, 20, 60};
    for (size_t i = 0; i < COUNT_OF(dump_counts); i++) {
        struct score score = {0};
        for (uint64_t seed = 1; seed <= 40; seed++)
            score_run(&score, dump_counts[i], 1000 * dump_counts[i] + seed);
        print_message("%zu dumps: found %d of %d, rated %d well, accused %d of %d\n",
                      dump_counts[i], score.found, score.planted, score.rated_well, score.accused,
                      score.innocent);
        assert_true(score.found >= 0.98 * score.planted);
        assert_true(score.rated_well >= 0.98 * score.found);
        /* Some chance is left: a site that fluctuates rises in all of five dumps once in 120. */
        assert_true(score.accused <= (dump_counts[i] < 10 ? 0.01 : 0.003) * score.innocent);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MADE_TEST(each_shape_gets_its_behavior),
        MADE_TEST(a_rate_counts_unchanged_dumps_and_not_a_large_start),
        MADE_TEST(growth_beneath_a_passing_peak_is_suspect),
        MADE_TEST(four_dumps_are_too_few),
        MADE_TEST(a_java_class_can_leak_and_another_can_vanish),
        MADE_TEST(planted_leaks_are_found_among_noise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
