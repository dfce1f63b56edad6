#include "analysis/work.h"

#include <math.h>

enum {
    TRICKLE_DIVISOR = 20, /* of the median pace of allocation */
};

static double seconds_before(const struct growth *growth, size_t dump)
{
    return (double)(growth->dumps.items[dump].time_ns - growth->dumps.items[dump - 1].time_ns) /
           1e9;
}

/* The heaps of a process are dumped one after another, so their dumps pair up by nearness. */
static void add_allocations(double *bytes, const struct growth *growth,
                            const struct trace_heap *heap)
{
    const struct dump *dumps = trace_dumps(growth->trace, heap);
    size_t nearest = 0;
    for (size_t i = 0; heap->dump_count > 0 && i < growth->dumps.count; i++) {
        double time_ns = (double)growth->dumps.items[i].time_ns;
        size_t before = nearest;
        while (nearest + 1 < heap->dump_count &&
               fabs((double)dumps[nearest + 1].packet_time_ns - time_ns) <=
                   fabs((double)dumps[nearest].packet_time_ns - time_ns))
            nearest++;
        bytes[i] += fabs((double)(dumps[nearest].allocated_bytes - dumps[before].allocated_bytes));
    }
}

/* For each dump, the bytes a second that the process allocated since the one before. */
static void measure_paces(double *paces, const struct growth *growth)
{
    const struct trace *trace = growth->trace;
    const struct trace_heap *own = &trace->heaps.items[growth->heap];
    for (size_t i = 0; own->row.kind == T2P_KIND_HEAP && i < trace->heaps.count; i++) {
        const struct trace_heap *heap = &trace->heaps.items[i];
        if (heap->row.process == own->row.process && heap->row.kind == T2P_KIND_HEAP)
            add_allocations(paces, growth, heap);
    }
    for (size_t i = 1; i < growth->dumps.count; i++) {
        /* A Java heap graph does not say what was allocated. */
        paces[i] =
            own->row.kind == T2P_KIND_HEAP ? paces[i] / fmax(seconds_before(growth, i), 1e-9) : 1;
    }
    paces[0] = 0;
}

static int compare_paces(const void *a, const void *b)
{
    return COMPARE(*(const double *)b, *(const double *)a);
}

static size_t count_above(const double *paces, size_t count, double least)
{
    size_t above = 0;
    for (size_t i = 0; i < count; i++)
        above += paces[i] > least;
    return above;
}

static void set_clock(struct work_clock *clock, const struct growth *growth, const double *paces,
                      double idle_pace)
{
    size_t intervals = count_above(paces, growth->dumps.count, idle_pace), passed = 0;
    size_t stride = intervals / (TREND_MOST_DUMPS - 2) + 1;
    double seconds = 0;
    *clock = (struct work_clock){.count = 1};
    for (uint32_t i = 1; i < growth->dumps.count; i++) {
        if (paces[i] <= idle_pace)
            continue;
        seconds += seconds_before(growth, i);
        if (++passed % stride == 0 || passed == intervals) {
            clock->dumps[clock->count] = i;
            clock->seconds[clock->count++] = seconds;
        }
    }
}

bool work_measure(struct work *work, const struct growth *growth)
{
    size_t count = growth->dumps.count;
    double *paces = allocate_zeroed(count, 2 * sizeof *paces);
    if (!paces)
        return false;
    measure_paces(paces, growth);
    double *sorted = memcpy(paces + count, paces, count * sizeof *paces);
    qsort(sorted, count, sizeof *sorted, compare_paces);
    size_t active = count_above(paces, count, 0);
    set_clock(&work->active, growth, paces, 0);
    set_clock(&work->busy, growth, paces,
              active > 0 ? sorted[(active - 1) / 2] / TRICKLE_DIVISOR : 0);
    free(paces);

    work->interval_bytes = 0;
    for (size_t i = 0; i < count; i++)
        work->interval_bytes =
            fmax(work->interval_bytes, (double)growth_dump(growth, i)->sampling_interval_bytes);
    if (work->interval_bytes == 0 && growth_is_native(growth))
        work->interval_bytes = DEFAULT_INTERVAL_BYTES;
    return true;
}

/* A history is either a value for each dump, or a series of the growth's. */
struct levels {
    const int64_t *live_bytes;
    const struct growth *growth;
    const struct series *series;
    double freed_bytes;
};

static struct pace pace_by(const struct work *work, const struct work_clock *clock,
                           struct levels levels)
{
    double live_bytes[TREND_MOST_DUMPS];
    struct series_cursor cursor = {.next = levels.series ? levels.series->first_point : NO_INDEX};
    for (size_t i = 0; i < clock->count; i++)
        live_bytes[i] =
            (double)(levels.live_bytes ? levels.live_bytes[clock->dumps[i]]
                                       : growth_advance(levels.growth, &cursor, clock->dumps[i]));
    struct trend trend = trend_of((struct history){clock->seconds, live_bytes, clock->count,
                                                   work->interval_bytes, levels.freed_bytes});
    struct pace pace = {trend, clock->seconds[trend.last] - clock->seconds[trend.first]};
    pace.trend.first = clock->dumps[trend.first];
    pace.trend.last = clock->dumps[trend.last];
    return pace;
}

static struct pace pace_of(const struct work *work, struct levels levels)
{
    struct pace active = pace_by(work, &work->active, levels);
    if (work->busy.seconds[work->busy.count - 1] >= work_seconds(work))
        return active;
    struct pace busy = pace_by(work, &work->busy, levels);
    bool is_worse = busy.trend.kind != active.trend.kind
                        ? busy.trend.kind > active.trend.kind
                        : busy.trend.bytes_per_second > active.trend.bytes_per_second;
    struct pace worse = is_worse ? busy : active;
    worse.trend.recent_bytes_per_second =
        fmax(busy.trend.recent_bytes_per_second, active.trend.recent_bytes_per_second);
    return worse;
}

struct pace work_pace_of_series(const struct work *work, const struct growth *growth,
                                const struct series *series, double freed_bytes)
{
    return pace_of(work, (struct levels){NULL, growth, series, freed_bytes});
}

struct pace work_pace_of_levels(const struct work *work, const int64_t *live_bytes,
                                double freed_bytes)
{
    return pace_of(work, (struct levels){.live_bytes = live_bytes, .freed_bytes = freed_bytes});
}
