/* The leak rule on histories whose truth is known, sampled as heapprofd samples. */
#include "analysis/trend.h"

#include <math.h>

#include "support/made_trace.h"

enum {
    INTERVAL_BYTES = 4096,
    RUN_SECONDS = 60,
    RUNS = 400,
    USUAL_DUMPS = 12,
    MOST_DUMPS = 400,
};

static const double LIMIT_BYTES = 1e6; /* in a run */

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
    if (count > 50)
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

/* What a shape may use: the share of the run that has passed and that since the dump before, a
 * number from 0 to 1 that is fixed for the run, and its own value at the dump before. */
struct moment {
    double t, dt, at, before;
    uint64_t *seed;
};

static double saw(double phase)
{
    return fmod(phase, 1);
}

static double peak(struct moment m)
{
    return fmax(0, 1 - fabs(m.t - 0.3 - 0.3 * m.at) * 5);
}

static double surge(struct moment m)
{
    return 5 * fmax(0, m.t - 0.75 - 0.1 * m.at);
}

static double bursts(struct moment m)
{
    return m.before + (uniform(m.seed) < 1 - exp(-16 * m.dt) ? 0.05 + 0.1 * uniform(m.seed) : 0);
}

static double drift(struct moment m, double pull)
{
    double offset = m.t == 0 ? 0 : (m.before - 3) * exp(-pull * m.dt);
    return 3 + offset + 0.5 * sqrt(m.dt) * normal(m.seed);
}

/* The name, the verdict, the runs in a hundred that may get another, the share of the blocks that
 * is replaced between two dumps, and the live bytes as a multiple of 5 to 200 times the limit. */
#define SHAPES(X)                                                                           \
    X(steady, TRIPS, 0, 0, m.t)                                                             \
    X(replaces_its_blocks_too, TRIPS, 0, 0.5, m.t)                                          \
    X(speeds_up, TRIPS, 0, 0, pow(m.t, 2))                                                  \
    X(square_root, TRIPS, 0, 0, sqrt(m.t))                                                  \
    X(starts_late, TRIPS, 0, 0, 3 * fmax(0, m.t - 0.5 - 0.15 * m.at))                       \
    X(each_action, TRIPS, 1, 0, floor(m.t *(4 + floor(m.at * 6)) + saw(m.at * 6)) / 5)      \
    X(long_actions, TRIPS, 0, 0, (floor(m.t * 4) + fmin(1, 3 * saw(m.t * 4))) / 4)          \
    X(random_bursts, TRIPS, 4, 0, bursts(m))                                                \
    X(doubling_array, TRIPS, 2, 0, pow(2, ceil(log2(m.t + 1e-9) + m.at) - m.at))            \
    X(freed_at_exit, TRIPS, 0, 0, m.t < 1 ? m.t : 0)                                        \
    X(freed_slowly_at_exit, TRIPS, 0, 0, m.t *fmin(1, (1 - m.t) * 10))                      \
    X(freed_shortly_before_exit, TRIPS, 0, 0, m.t < 0.9 + 0.1 * m.at ? m.t : 0)             \
    X(half_freed_once, TRIPS, 3, 0, m.t - (m.t > 0.4 + 0.2 * m.at) * (0.2 + 0.1 * m.at))    \
    X(after_a_warm_up, TRIPS, 1, 0,                                                         \
      (2 + 18 * saw(m.at * 9)) * fmin(1, m.t / (0.1 + 0.3 * m.at)) + m.t)                   \
    X(after_a_cache_fills, TRIPS, 0, 0, 10 * (1 - exp(-m.t * (8 + 12 * m.at))) + m.t)       \
    X(beneath_loud_noise, TRIPS, 4, 0, m.t + 0.5 * uniform(m.seed))                         \
    X(pauses_in_the_middle, TRIPS, 0, 0, fmin(m.t, 0.3) + fmax(0, m.t - 0.6))               \
    X(after_a_large_start, TRIPS, 0, 0, 20 * fmin(1, m.t / (0.01 + 0.4 * m.at)) + m.t)      \
    X(after_a_long_warm_up, NO_PASS, 1, 0, 100 * fmin(1, m.t / 0.6) + m.t)                  \
    X(around_a_lazy_load, TRIPS, 0, 0, 20 * (m.t > m.at) + m.t)                             \
    X(after_a_peak_at_the_start, TRIPS, 1, 0, 10 * (m.t < 0.2 * m.at) + m.t)                \
    X(beneath_a_peak, TRIPS, 6, 0, 3 * peak(m) + m.t)                                       \
    X(beneath_small_teeth, TRIPS, 1, 0, m.t + 0.2 * saw(m.t * 5 + m.at))                    \
    X(beneath_large_teeth, TRIPS, 12, 0, m.t + 0.7 * saw(m.t * 5 + m.at))                   \
    X(beneath_noise, TRIPS, 0, 0, m.t + 0.3 * uniform(m.seed))                              \
    X(starts_very_late, NO_PASS, 0, 0, 5 * fmax(0, m.t - 0.7 - 0.1 * m.at))                 \
    X(creeps_then_surges, NO_PASS, 0, 0, 0.004 * m.t + surge(m))                            \
    X(peaks_creeps_then_surges, NO_PASS, 0, 0,                                              \
      0.1 * (fabs(m.t - 0.3) < 0.05) + 0.004 * m.t + surge(m))                              \
    X(warm_up, PASSES, 0, 0, fmin(1, m.t / (0.1 + 0.4 * m.at)))                             \
    X(warm_up_and_strays, PASSES, 3, 0,                                                     \
      fmin(1, m.t / 0.65) + 0.002 * (m.t > 0.8) + 0.002 * (m.t > 0.93))                     \
    X(two_warm_ups, PASSES, 9, 0,                                                           \
      fmin(1, m.t / (0.1 + 0.3 * m.at)) + fmin(1, fmax(0, (m.t - 0.45) * 10)))              \
    X(cache_fills_then_evicts, PASSES, 1, 0.3, fmin(1, m.t / (0.1 + 0.4 * m.at)))           \
    X(cache_fills_slowly, PASSES, 1, 0, 1 - exp(-m.t * (3 + 10 * m.at)))                    \
    X(cache_fills_slowly_and_evicts, PASSES, 4, 0.2, 1 - exp(-m.t * (3 + 10 * m.at)))       \
    X(full_cache, PASSES, 1, 0.3, 1)                                                        \
    X(lazy_load, PASSES, 0, 0, m.t > m.at)                                                  \
    X(slow_lazy_load, PASSES, 1, 0, fmin(1, fmax(0, (m.t - 0.6 * m.at) * 10)))              \
    X(two_lazy_loads, PASSES, 0, 0, (m.t > 0.5 * m.at) + (m.t > 0.6 + 0.3 * saw(m.at * 7))) \
    X(warm_up_and_lazy_load, PASSES, 1, 0, fmin(1, m.t * 5) + (m.t > 0.3 + 0.7 * m.at))     \
    X(warm_up_then_teeth, PASSES, 1, 0, fmin(1, m.t * 4) + 0.2 * saw(m.t * 4.3 + m.at))     \
    X(passing_peak, PASSES, 0, 0, peak(m))                                                  \
    X(level_sawtooth, PASSES, 1, 0, saw(m.t *(2.5 + floor(m.at * 4)) + saw(m.at * 4)))      \
    X(waves, PASSES, 1, 0, 1 + sin(2 * M_PI * (m.t * 2.5 + m.at)))                          \
    X(two_teeth, PASSES, 0, 0, saw(m.t * 2 + m.at))                                         \
    X(wide_peak, PASSES, 0, 0, sin(M_PI *m.t) + 0.01)                                       \
    X(late_peak, PASSES, 2, 0, fmax(0, 1 - fabs(m.t - 0.6 - 0.2 * m.at) * 5))               \
    X(warm_up_and_teardown, PASSES, 0, 0, fmin(1, m.t / (0.1 + 0.4 * m.at)) * (m.t < 0.9))  \
    X(shrinks, PASSES, 0, 0, 1 - m.t)                                                       \
    X(noise, PASSES, 1, 0, uniform(m.seed))                                                 \
    X(drifts_about_a_level, PASSES, 7, 0, drift(m, 10))                                     \
    X(random_walk, NO_ALARM, 18, 0, drift(m, 0))

#define DEFINE(name, wanted, misses, turnover, bytes) \
    static double name##_bytes(struct moment m)       \
    {                                                 \
        return (bytes);                               \
    }
SHAPES(DEFINE)

enum verdicts {
    PASSES = 1,
    CANNOT_TELL = 2,
    TRIPS = 4,
    NO_ALARM = PASSES | CANNOT_TELL,
    NO_PASS = TRIPS | CANNOT_TELL,
};

static const struct shape {
    const char *name;
    enum verdicts wanted;
    int misses_in_100;
    double turnover;
    double (*bytes)(struct moment);
} shapes[] = {
#define ROW(name, wanted, misses, turnover, bytes) {#name, wanted, misses, turnover, name##_bytes},
    SHAPES(ROW)};

/* The dumps come up to a fifth of an interval early or late. */
static struct trend simulate(const struct shape *shape, double size, size_t count, uint64_t *seed)
{
    double seconds[MOST_DUMPS], live_bytes[MOST_DUMPS], samples = 0, freed = 0;
    struct moment m = {.at = uniform(seed), .seed = seed};
    for (size_t i = 0; i < count; i++) {
        double jitter = i == 0 || i + 1 == count ? 0 : 0.4 * (uniform(seed) - 0.5);
        m.dt = ((double)i + jitter) / (double)(count - 1) - m.t;
        m.t = i + 1 == count ? 1 : m.t + m.dt;
        double after = shape->bytes(m);
        double gone = fmin(m.before, shape->turnover * m.before + fmax(0, m.before - after));
        double lost = gone > 0 ? binomial(seed, samples, gone / m.before) : 0;
        samples += samples_in(seed, size * fmax(0, after - m.before + gone)) - lost;
        freed += lost;
        m.before = after;
        seconds[i] = m.t * RUN_SECONDS;
        live_bytes[i] = samples * INTERVAL_BYTES;
    }
    return trend_of(
        (struct history){seconds, live_bytes, count, INTERVAL_BYTES, freed * INTERVAL_BYTES});
}

static enum verdicts verdict_of(struct trend trend)
{
    if (trend.kind == TREND_GROWING && trend.bytes_per_second * RUN_SECONDS > LIMIT_BYTES)
        return TRIPS;
    return trend.recent_bytes_per_second * RUN_SECONDS > LIMIT_BYTES ? CANNOT_TELL : PASSES;
}

static int misses_of(const struct shape *shape, size_t fewest_dumps, size_t most_dumps)
{
    uint64_t seed = fewest_dumps;
    int misses = 0;
    for (int run = 0; run < RUNS; run++) {
        double size = 5 * LIMIT_BYTES * pow(40, uniform(&seed));
        size_t count = fewest_dumps + random_below(&seed, most_dumps - fewest_dumps + 1);
        enum verdicts verdict = verdict_of(simulate(shape, size, count, &seed));
        bool may_doubt = count < USUAL_DUMPS;
        misses += !(verdict & (shape->wanted | (may_doubt ? CANNOT_TELL : 0)));
    }
    return misses;
}

static void each_shape_gets_its_verdict(void **state)
{
    int failures = 0;
    for (const struct shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        int few = misses_of(shape, 5, USUAL_DUMPS - 1), usual = misses_of(shape, USUAL_DUMPS, 60);
        int many = misses_of(shape, 61, MOST_DUMPS);
        print_message(
            "%-30s wrong in %d runs: %3d with few dumps, %3d with 12 to 60, %3d with more\n",
            shape->name, RUNS, few, usual, many);
        failures += 100 * (usual > many ? usual : many) > RUNS * shape->misses_in_100;
    }
    assert_int_equal(failures, 0);
}

static void a_rate_is_near_the_truth(void **state)
{
    uint64_t seed = 1;
    for (size_t count = 5; count <= MOST_DUMPS; count++) {
        assert_int_equal(verdict_of(simulate(&shapes[0], 1.5 * LIMIT_BYTES, count, &seed)), TRIPS);
        assert_int_equal(verdict_of(simulate(&shapes[0], 0.6 * LIMIT_BYTES, count, &seed)), PASSES);
    }
}

/* The load is over half a step, since the peak at the start makes steps large. */
static void an_early_load_does_not_begin_a_late_climb(void **state)
{
    double seconds[30], live_bytes[30];
    for (int i = 0; i < 30; i++) {
        seconds[i] = i;
        live_bytes[i] = 1e6 * (i == 2 ? 40 : i < 5 ? 10 : 22 + 15 * fmax(0, i - 22));
    }
    struct trend trend = trend_of((struct history){seconds, live_bytes, 30, INTERVAL_BYTES, 0});
    assert_int_equal(trend.kind, TREND_RECENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_shape_gets_its_verdict),
        cmocka_unit_test(a_rate_is_near_the_truth),
        cmocka_unit_test(an_early_load_does_not_begin_a_late_climb),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
