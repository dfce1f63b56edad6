#include "analysis/spread.h"

#include <math.h>

enum {
    MANY_LEAKS = 10,
    MOST_LOADS = 3,
    MOST_LONE_SITES = 4,
    SIZE_RATIO = 4, /* of the largest site in one sum to the largest in the next */
};

static const double BULK = 0.9; /* of the growth */

/* A few lazy loads in different places would add up to a staircase. */
static int64_t size_of_load(const struct finding *finding)
{
    int64_t gain = finding->peak_bytes - finding->first_bytes;
    return finding->largest_rise >= gain / 2 && finding->deepest_fall < gain / 2
               ? finding->largest_rise
               : 0;
}

static void leave_out_loads(bool *has_finding, const finding_array *findings)
{
    for (int loads = 0; loads < MOST_LOADS; loads++) {
        size_t largest = SIZE_MAX;
        int64_t largest_size = 0;
        for (size_t i = 0; i < findings->count; i++) {
            const struct finding *finding = &findings->items[i];
            if (has_finding[i] && finding->behavior != BEHAVIOR_LEAK &&
                size_of_load(finding) > largest_size) {
                largest = i;
                largest_size = size_of_load(finding);
            }
        }
        if (largest == SIZE_MAX)
            return;
        has_finding[largest] = false;
    }
}

/* How far a site that is no leak moves, up or down. To choose sites by their falls alone would
 * leave those that happened to rise. */
static int64_t size_of_swing(const struct finding *finding)
{
    int64_t rise = finding->peak_bytes - finding->first_bytes;
    if (finding->behavior == BEHAVIOR_LEAK)
        return 0;
    return rise > finding->deepest_fall ? rise : finding->deepest_fall;
}

/* Returns false if no site is left that moves by more than `least`. */
static bool leave_out_swings(bool *has_finding, const finding_array *findings, double least)
{
    int64_t largest = 0;
    for (size_t i = 0; i < findings->count; i++) {
        if (has_finding[i] && size_of_swing(&findings->items[i]) > largest)
            largest = size_of_swing(&findings->items[i]);
    }
    if ((double)largest <= least)
        return false;
    for (size_t i = 0; i < findings->count; i++)
        has_finding[i] &= size_of_swing(&findings->items[i]) <= largest / SIZE_RATIO;
    return true;
}

/* Its cost is that of the sites' changes, however many dumps there are. */
static void add_up(struct spread *spread, const struct growth *growth, const struct work *work,
                   const finding_array *findings)
{
    double freed_bytes = 0;
    memset(spread->live_bytes, 0, growth->dumps.count * sizeof *spread->live_bytes);
    for (size_t i = 0; i < findings->count; i++) {
        if (!spread->has_finding[i])
            continue;
        const struct finding *finding = &findings->items[i];
        freed_bytes += fmin(finding_freed_bytes(finding), (double)finding->last_bytes);
        int64_t before = 0;
        for (uint32_t at = growth_series(growth, finding->series)->first_point; at != NO_INDEX;
             at = growth->points.items[at].next) {
            const struct growth_point *point = &growth->points.items[at];
            spread->live_bytes[point->dump] += point->live_bytes - before;
            before = point->live_bytes;
        }
    }
    for (size_t dump = 1; dump < growth->dumps.count; dump++)
        spread->live_bytes[dump] += spread->live_bytes[dump - 1];
    spread->pace = work_pace_of_levels(work, spread->live_bytes, freed_bytes);
}

static int64_t gain_of(const struct growth *growth, const struct finding *finding,
                       struct trend during)
{
    return growth_gain(growth, growth_series(growth, finding->series), during.first, during.last);
}

static double bulk_of_gain(const struct spread *spread, struct trend during)
{
    return BULK * (double)(spread->live_bytes[during.last] - spread->live_bytes[during.first]);
}

/* Growth that is one site's is not spread. That site has its own verdict, which the noise of the
 * others must not overturn. Returns whether there was one to leave out. */
static bool leave_out_lone_site(struct spread *spread, const struct growth *growth,
                                const finding_array *findings, struct trend during)
{
    double bulk = bulk_of_gain(spread, during);
    for (size_t i = 0; bulk > 0 && i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        /* The peak rules most sites out with no walk through their history. */
        if (spread->has_finding[i] && finding->behavior != BEHAVIOR_LEAK &&
            (double)finding->peak_bytes > bulk && (double)gain_of(growth, finding, during) > bulk) {
            spread->has_finding[i] = false;
            return true;
        }
    }
    return false;
}

static void judge_sum(struct spread *spread, const struct growth *growth, const struct work *work,
                      const finding_array *findings)
{
    add_up(spread, growth, work, findings);
    for (int i = 0; i < MOST_LONE_SITES && spread->pace.trend.kind >= TREND_RECENT; i++) {
        /* The others' noise may be all that is left at the end of one site's warm-up. */
        struct trend from_start = {.last = spread->pace.trend.last};
        if (!leave_out_lone_site(spread, growth, findings, spread->pace.trend) &&
            !leave_out_lone_site(spread, growth, findings, from_start))
            return;
        add_up(spread, growth, work, findings);
    }
}

/* Ends at the first smaller sum in which growth shows, even if it is too recent to tell. Of ever
 * more sums of the same growth, one would pass for a leak by chance. */
static void look_beneath_swings(struct spread *spread, const struct growth *growth,
                                const struct work *work, const finding_array *findings)
{
    bool shows_growth = spread_is_growing(spread);
    while (!shows_growth &&
           leave_out_swings(spread->has_finding, findings, SIZE_RATIO * work->interval_bytes)) {
        struct pace with_swings = spread->pace;
        judge_sum(spread, growth, work, findings);
        shows_growth = spread->pace.trend.kind >= TREND_RECENT;
        if (with_swings.trend.kind > spread->pace.trend.kind)
            spread->pace = with_swings;
    }
}

static int compare_gains(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)b, *(const int64_t *)a);
}

static bool count_sites(struct spread *spread, const struct growth *growth,
                        const finding_array *findings)
{
    int64_t *gains = allocate_zeroed(findings->count, sizeof *gains);
    if (!gains)
        return false;
    for (size_t i = 0; i < findings->count; i++) {
        if (spread->has_finding[i])
            gains[i] = gain_of(growth, &findings->items[i], spread->pace.trend);
    }
    qsort(gains, findings->count, sizeof *gains, compare_gains);
    double left = bulk_of_gain(spread, spread->pace.trend);
    while (spread->site_count < findings->count && left > 0)
        left -= (double)gains[spread->site_count++];
    free(gains);
    return true;
}

bool spread_build(struct spread *spread, const struct growth *growth, const struct work *work,
                  const finding_array *findings, double *heap_bytes_per_second)
{
    *spread = (struct spread){
        .live_bytes = allocate_zeroed(growth->dumps.count, sizeof *spread->live_bytes),
        .has_finding = allocate_zeroed(findings->count, sizeof *spread->has_finding),
        .caller = NO_INDEX,
    };
    if (!spread->live_bytes || !spread->has_finding)
        return false;
    struct finding_span leaks = findings_of(findings, BEHAVIOR_LEAK);
    double all_leaks = 0, main_leaks = 0;
    for (size_t i = 0; i < leaks.count; i++)
        all_leaks += leaks.items[i].pace.trend.bytes_per_second;
    for (size_t i = 0; i < findings->count; i++) {
        double rate = findings->items[i].pace.trend.bytes_per_second;
        bool is_main =
            i < leaks.count && (leaks.count < MANY_LEAKS || rate * MANY_LEAKS > all_leaks);
        spread->has_finding[i] = !is_main;
        main_leaks += is_main ? rate : 0;
    }
    leave_out_loads(spread->has_finding, findings);
    judge_sum(spread, growth, work, findings);
    look_beneath_swings(spread, growth, work, findings);
    *heap_bytes_per_second = all_leaks;
    if (!spread_is_growing(spread))
        return true;
    *heap_bytes_per_second = fmax(all_leaks, main_leaks + spread->pace.trend.bytes_per_second);
    spread->share = spread->pace.trend.bytes_per_second / fmax(*heap_bytes_per_second, 1e-9);
    return count_sites(spread, growth, findings);
}

void spread_free(struct spread *spread)
{
    free(spread->live_bytes);
    free(spread->has_finding);
    *spread = (struct spread){0};
}
