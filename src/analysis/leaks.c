#include "analysis/leaks.h"

#include <math.h>

enum {
    THIRDS = 3,
    LEAST_INTERVALS = 10,          /* of growth */
    DEFAULT_INTERVAL_BYTES = 4096, /* heapprofd's, for a dump that does not give its own */
    SAMPLING_DEVIATIONS = 3,
    FALLS_OUTGROWN = 4,
    CHURN_TURNOVERS = 4,
    RISES_PER_FALL = 3, /* of a site that grows beneath a peak */
};

/* The dumps from `first` to before `end`. */
struct window {
    size_t first, end;
};

/* What all the sites of a heap are measured against. */
struct run {
    const struct growth *growth;
    /* For each dump and the end, the sum of the earlier dumps' seconds from the mean time. */
    double *earlier_seconds;
    double seconds_squared;
    struct window marks[THIRDS + 1]; /* the dumps around the start, each third and the end */
    double interval_bytes;
};

struct shape {
    double levels[THIRDS + 1]; /* the mean live bytes at each mark */
    double floors[THIRDS + 1]; /* the fewest live bytes from each mark on */
    double slope;              /* by least squares, in bytes a second */
    double usual_fall;         /* the root mean square of the falls from one dump to the next */
    size_t later_rises, later_falls; /* after the first third */
};

static int64_t duration_ns(const struct growth *growth)
{
    return growth->dumps.items[growth->dumps.count - 1].time_ns - growth->dumps.items[0].time_ns;
}

const char *leaks_obstacle(const struct growth *growth)
{
    if (strcmp(growth->trace->heaps.items[growth->heap].row.name, ART_HEAP_NAME) == 0)
        return "ART records its allocations but no frees; record Java heap graphs "
               "(android.java_hprof) with continuous_dump_config";
    if (growth->dumps.count < LEAKS_LEAST_DUMPS)
        return "too few dumps, since telling a leak takes 5 or more; record with "
               "continuous_dump_config";
    if (duration_ns(growth) == 0)
        return "all its dumps were taken at one moment; record with continuous_dump_config";
    return NULL;
}

static double seconds_at(const struct growth *growth, size_t dump)
{
    return (double)(growth->dumps.items[dump].time_ns - growth->dumps.items[0].time_ns) / 1e9;
}

/* Marks are apart even if the dumps crowd at one end. With many dumps each is a mean of several,
 * which evens out a site that also fluctuates. */
static void place_marks(struct run *run)
{
    const struct growth *growth = run->growth;
    size_t count = growth->dumps.count, width = count < 16 ? 1 : count / 8;
    size_t first = 0;
    for (size_t mark = 0; mark <= THIRDS; mark++, first += width) {
        double wanted = seconds_at(growth, count - 1) * (double)mark / THIRDS;
        size_t latest = count - (THIRDS + 1 - mark) * width;
        while (mark > 0 && first < latest &&
               (mark == THIRDS ||
                seconds_at(growth, first) + seconds_at(growth, first + width) <= 2 * wanted))
            first++;
        run->marks[mark] = (struct window){first, first + width};
    }
}

static bool run_init(struct run *run, const struct growth *growth)
{
    size_t count = growth->dumps.count;
    *run = (struct run){.growth = growth,
                        .earlier_seconds = allocate_zeroed(count + 1, sizeof(double))};
    if (!run->earlier_seconds)
        return false;
    double mean = 0;
    for (size_t i = 0; i < count; i++)
        mean += seconds_at(growth, i) / (double)count;
    for (size_t i = 0; i < count; i++) {
        double seconds = seconds_at(growth, i) - mean;
        run->earlier_seconds[i + 1] = run->earlier_seconds[i] + seconds;
        run->seconds_squared += seconds * seconds;
        const struct dump *dump = &growth->trace->dumps.items[growth->dumps.items[i].dump];
        run->interval_bytes = fmax(run->interval_bytes, (double)dump->sampling_interval_bytes);
    }
    if (run->interval_bytes == 0)
        run->interval_bytes = DEFAULT_INTERVAL_BYTES;
    place_marks(run);
    return true;
}

static double mean_seconds(const struct run *run, struct window window)
{
    return (run->earlier_seconds[window.end] - run->earlier_seconds[window.first]) /
           (double)(window.end - window.first);
}

/* The part of `window` that lies in `other`, from 0 to 1. */
static double overlap(struct window window, struct window other)
{
    size_t first = window.first > other.first ? window.first : other.first;
    size_t end = window.end < other.end ? window.end : other.end;
    return end > first ? (double)(end - first) / (double)(window.end - window.first) : 0;
}

/* Its cost is that of the site's changes, however many dumps there are. */
static struct shape measure(const struct run *run, const struct site_series *series,
                            struct finding *finding)
{
    const struct growth *growth = run->growth;
    const struct growth_point *points = growth->points.items;
    struct shape shape = {0};
    for (size_t mark = 0; mark <= THIRDS; mark++) {
        bool has_begun = series->first_point != NO_INDEX &&
                         points[series->first_point].dump <= run->marks[mark].first;
        shape.floors[mark] = has_begun ? INFINITY : 0;
    }
    size_t falls = 0;
    for (uint32_t at = series->first_point; at != NO_INDEX; at = points[at].next) {
        const struct growth_point *point = &points[at];
        struct window held = {point->dump, point->next == NO_INDEX ? growth->dumps.count
                                                                   : points[point->next].dump};
        double level = (double)point->live_bytes, step = level - (double)finding->last_bytes;
        for (size_t mark = 0; mark <= THIRDS; mark++) {
            shape.levels[mark] += level * overlap(run->marks[mark], held);
            if (held.end > run->marks[mark].first)
                shape.floors[mark] = fmin(shape.floors[mark], level);
        }
        shape.slope += level * mean_seconds(run, held) * (double)(held.end - held.first) /
                       run->seconds_squared;
        falls += step < 0;
        shape.usual_fall += step < 0 ? step * step : 0;
        shape.later_rises += step > 0 && point->dump >= run->marks[1].end;
        shape.later_falls += step < 0 && point->dump >= run->marks[1].end;
        if (point->dump == 0)
            finding->first_bytes = point->live_bytes;
        if (point->live_bytes > finding->peak_bytes)
            finding->peak_bytes = point->live_bytes;
        finding->last_bytes = point->live_bytes;
    }
    shape.usual_fall = falls > 0 ? sqrt(shape.usual_fall / (double)falls) : 0;
    return shape;
}

static double gain(const struct shape *shape, size_t third)
{
    return shape->levels[third + 1] - shape->levels[third];
}

/* In bytes a second. */
static double pace(const struct run *run, const struct shape *shape, size_t third)
{
    double seconds =
        mean_seconds(run, run->marks[third + 1]) - mean_seconds(run, run->marks[third]);
    return seconds > 0 ? gain(shape, third) / seconds : shape->slope;
}

static double freed_bytes(const struct finding *finding)
{
    return fmax(0, (double)finding->allocated_bytes - (double)finding->last_bytes);
}

/* How far the site could seem to grow by chance. Where blocks are freed and replaced, sampling
 * picks others each time, and the estimate of a steady size wanders by about sqrt(size * interval).
 */
static double noise_of(const struct run *run, const struct shape *shape,
                       const struct finding *finding)
{
    double replaced_bytes = fmin(freed_bytes(finding), (double)finding->last_bytes);
    return fmax(FALLS_OUTGROWN * shape->usual_fall,
                SAMPLING_DEVIATIONS * sqrt(2 * replaced_bytes * run->interval_bytes));
}

/* A site that many callers share can leak for one of them while another makes a passing peak. */
static bool grows_beneath_a_peak(const struct run *run, const struct shape *shape)
{
    double middle = shape->floors[2] - shape->floors[1], last = shape->floors[3] - shape->floors[2];
    return shape->usual_fall > 0 && shape->later_rises >= RISES_PER_FALL * shape->later_falls &&
           fmin(middle, last) >=
               fmax(LEAST_INTERVALS * run->interval_bytes, fmax(middle, last) / 4);
}

static double floor_pace(const struct run *run, const struct shape *shape)
{
    double seconds = seconds_at(run->growth, run->marks[THIRDS].first) -
                     seconds_at(run->growth, run->marks[1].first);
    return seconds > 0 ? (shape->floors[THIRDS] - shape->floors[1]) / seconds : 0;
}

static enum behavior behavior_of(const struct run *run, const struct shape *shape,
                                 const struct finding *finding)
{
    double peak = (double)finding->peak_bytes, last = (double)finding->last_bytes;
    double noise = noise_of(run, shape, finding);
    double least = fmax(noise, LEAST_INTERVALS * run->interval_bytes);
    double later_gain = gain(shape, 1) + gain(shape, 2), whole_gain = gain(shape, 0) + later_gain;
    bool ends_rising = gain(shape, 2) > 0 && peak - last <= whole_gain / 4 + shape->usual_fall;
    bool always_rises = gain(shape, 0) > 0 && gain(shape, 1) > 0;
    /* A cache that fills up grows in each third too, but ever more slowly. */
    bool keeps_pace = pace(run, shape, 2) >= fmin(pace(run, shape, 0), pace(run, shape, 1)) / 4;

    /* The later gain counts by itself, so that a large start cannot pass for the growth. */
    if (ends_rising && always_rises && keeps_pace && whole_gain >= least && later_gain >= least / 2)
        return BEHAVIOR_LEAK;
    if ((ends_rising && shape->later_rises > 1 && later_gain >= (always_rises ? noise : least)) ||
        grows_beneath_a_peak(run, shape))
        return BEHAVIOR_SUSPECT;
    if (freed_bytes(finding) >= CHURN_TURNOVERS * peak)
        return BEHAVIOR_CHURN;
    return last < peak / 2 ? BEHAVIOR_TRANSIENT : BEHAVIOR_ONE_TIME;
}

static double rate_of(const struct run *run, const struct shape *shape, enum behavior behavior)
{
    double first = pace(run, shape, 0), middle = pace(run, shape, 1), last = pace(run, shape, 2);
    if (behavior == BEHAVIOR_SUSPECT)
        return grows_beneath_a_peak(run, shape) ? floor_pace(run, shape) : last;
    if (behavior != BEHAVIOR_LEAK)
        return 0;
    /* One large step, as at a start, would tilt the slope. */
    double median = fmax(fmin(first, middle), fmin(fmax(first, middle), last));
    return fmax(first, fmax(middle, last)) > 2 * median || shape->slope <= 0 ? median
                                                                             : shape->slope;
}

int64_t finding_weight(const struct finding *finding)
{
    const int64_t weights[BEHAVIOR_COUNT] = {
        [BEHAVIOR_LEAK] = finding->bytes_per_second, [BEHAVIOR_SUSPECT] = finding->bytes_per_second,
        [BEHAVIOR_TRANSIENT] = finding->peak_bytes,  [BEHAVIOR_ONE_TIME] = finding->last_bytes,
        [BEHAVIOR_CHURN] = finding->allocated_bytes,
    };
    return weights[finding->behavior];
}

static int compare_findings(const void *a, const void *b)
{
    const struct finding *left = a, *right = b;
    if (left->behavior != right->behavior)
        return COMPARE(left->behavior, right->behavior);
    if (finding_weight(left) != finding_weight(right))
        return COMPARE(finding_weight(right), finding_weight(left));
    return COMPARE(left->series, right->series);
}

static struct finding judge(const struct run *run, uint32_t index)
{
    const struct site_series *series = growth_series(run->growth, index);
    struct finding finding = {.site = series->key,
                              .series = index,
                              .allocated_bytes = series->allocated_bytes,
                              .allocated_count = series->allocated_count};
    struct shape shape = measure(run, series, &finding);
    finding.behavior = behavior_of(run, &shape, &finding);
    finding.bytes_per_second = llround(fmin(rate_of(run, &shape, finding.behavior), 0x1p62));
    return finding;
}

bool leaks_find(const struct growth *growth, finding_array *findings)
{
    if (leaks_obstacle(growth))
        return true;
    struct run run;
    bool ok = run_init(&run, growth);
    for (uint32_t i = 0; ok && i < growth->series.count; i++) {
        struct finding finding = judge(&run, i);
        if (finding.peak_bytes > 0 || finding.allocated_bytes > 0)
            ok = array_append(findings, finding);
    }
    free(run.earlier_seconds);
    array_sort(findings, compare_findings);
    return ok;
}
