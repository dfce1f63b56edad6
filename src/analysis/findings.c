#include "analysis/findings.h"

#include <math.h>

enum {
    CHURN_TURNOVERS = 4
};

int64_t rate_rounded(double bytes_per_second)
{
    return llround(fmax(0, fmin(bytes_per_second, 0x1p62)));
}

double finding_freed_bytes(const struct finding *finding)
{
    return fmax(0, (double)finding->allocated_bytes - (double)finding->last_bytes);
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Returns how many times the site's size changed. */
static size_t measure(struct finding *finding, const struct growth *growth,
                      const struct series *series)
{
    size_t changes = 0;
    for (uint32_t at = series->first_point; at != NO_INDEX; at = growth->points.items[at].next) {
        const struct growth_point *point = &growth->points.items[at];
        if (point->dump == 0)
            finding->first_bytes = finding->last_bytes = point->live_bytes;
        finding->largest_rise =
            larger(finding->largest_rise, point->live_bytes - finding->last_bytes);
        finding->peak_bytes = larger(finding->peak_bytes, point->live_bytes);
        finding->deepest_fall =
            larger(finding->deepest_fall, finding->peak_bytes - point->live_bytes);
        finding->last_bytes = point->live_bytes;
        changes += point->dump > 0;
    }
    return changes;
}

static enum behavior behavior_of(const struct finding *finding)
{
    if (finding->pace.trend.kind != TREND_NONE)
        return finding->pace.trend.kind == TREND_GROWING ? BEHAVIOR_LEAK : BEHAVIOR_SUSPECT;
    if (finding_freed_bytes(finding) >= CHURN_TURNOVERS * (double)finding->peak_bytes)
        return BEHAVIOR_CHURN;
    return finding->last_bytes < finding->peak_bytes / 2 ? BEHAVIOR_TRANSIENT : BEHAVIOR_ONE_TIME;
}

static struct finding judge(const struct growth *growth, const struct work *work, uint32_t index)
{
    const struct series *series = growth_series(growth, index);
    struct finding finding = {.site = series->key,
                              .series = index,
                              .allocated_bytes = series->allocated_bytes,
                              .allocated_count = series->allocated_count};
    if (measure(&finding, growth, series) > 1)
        finding.pace = work_pace_of_series(work, growth, series, finding_freed_bytes(&finding));
    finding.behavior = behavior_of(&finding);
    finding.bytes_per_second = rate_rounded(finding.pace.trend.bytes_per_second);
    return finding;
}

int64_t finding_weight(const struct finding *finding)
{
    const int64_t weights[BEHAVIOR_COUNT] = {
        [BEHAVIOR_LEAK] = finding->bytes_per_second, [BEHAVIOR_SUSPECT] = finding->bytes_per_second,
        [BEHAVIOR_TRANSIENT] = finding->peak_bytes,  [BEHAVIOR_ONE_TIME] = finding->last_bytes,
        [BEHAVIOR_CHURN] = finding->allocated_bytes,
    };
    return finding->java ? finding->blamed_per_second : weights[finding->behavior];
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *left = a, *right = b;
    if (left->behavior != right->behavior)
        return COMPARE(left->behavior, right->behavior);
    if (finding_weight(left) != finding_weight(right))
        return COMPARE(finding_weight(right), finding_weight(left));
    /* Over a long time, rates round to the same few numbers. */
    if (left->blamed_bytes != right->blamed_bytes)
        return COMPARE(right->blamed_bytes, left->blamed_bytes);
    return COMPARE(left->series, right->series);
}

void findings_sort(finding_array *findings)
{
    array_sort(findings, compare_findings);
}

bool findings_build(finding_array *findings, const struct growth *growth, const struct work *work)
{
    for (uint32_t i = 0; i < growth->series.count; i++) {
        struct finding finding = judge(growth, work, i);
        if ((finding.peak_bytes > 0 || finding.allocated_bytes > 0) &&
            !array_append(findings, finding))
            return false;
    }
    findings_sort(findings);
    return true;
}

struct finding_span findings_of(const finding_array *findings, enum behavior behavior)
{
    struct finding_span found = {0};
    for (size_t i = 0; i < findings->count; i++) {
        if (findings->items[i].behavior == behavior && found.count++ == 0)
            found.items = &findings->items[i];
    }
    return found;
}
