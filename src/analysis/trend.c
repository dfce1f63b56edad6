#include "analysis/trend.h"

#include <math.h>

#include "base/array.h"

enum {
    LEAST_STEPS = 3,
    LEAST_LATER_SAMPLES = 5,
    PAUSES_OUTLASTED = 3, /* an array that doubles waits twice as long each time */
    RISES_OUTGROWN = 3,   /* and it takes twice as much */
    QUARTERS = 4,
    FEW_DUMPS = 9,
};

static const double SAMPLING_DEVIATIONS = 1.5; /* for each step */
static const double STEP_SHARE = 0.67; /* of the deepest fall, so three steps are twice as much */
static const double SLOWING_RATIO = 0.62;  /* of a quarter's gain to that of the one before */
static const double LEAST_SHARE = 0.33;    /* of the work, which the steps must span */
static const double LONGEST_PAUSE = 0.52;  /* likewise; an array may double just after the middle */
static const double LARGE_STEP = 0.05;     /* of the whole gain */
static const double TEARDOWN_SHARE = 0.11; /* of the work */
static const double REGAINED_SHARE = 0.05; /* of a teardown's fall, by chance */
static const double LINE_MARGIN = 0.3;     /* of the work, at each end, where no low need lie */
static const double LINE_TOLERANCE = 0.1;  /* as a share of the line's whole rise */

/* The dumps at which the floor took a step up, since it last stood still for good. */
struct climb {
    const struct history *history;
    double noise;                    /* how far the site moves with no growth */
    double least_step;               /* a step is more than this */
    bool follows_line;               /* so no peak above the line breaks the climb */
    double floors[TREND_MOST_DUMPS]; /* by dump: the fewest live bytes from then on */
    size_t dumps[TREND_MOST_DUMPS];  /* the dump before the first step, then one for each step */
    size_t steps;
    double unbroken_seconds; /* also counts a warm-up that ran straight into the climb */
};

static double duration_of(const struct history *history)
{
    return history->seconds[history->count - 1] - history->seconds[0];
}

/* Where blocks are freed and replaced, sampling picks others each time, so two estimates of one
 * size differ by about sqrt(2 * size * interval). */
static double sampling_error(const struct history *history)
{
    double replaced_bytes = fmin(history->freed_bytes, history->live_bytes[history->count - 1]);
    return SAMPLING_DEVIATIONS * sqrt(2 * fmax(0, replaced_bytes) * history->interval_bytes);
}

/* What is freed at exit was still held for the whole run, so the history ends where its last fall
 * begins. A fall that sampling explains, or that the site starts to make up, is no teardown. */
static size_t count_before_teardown(const struct history *history)
{
    const double *live = history->live_bytes;
    size_t last = history->count - 1, highest = last;
    double earliest = history->seconds[last] - TEARDOWN_SHARE * duration_of(history);
    double lowest = live[last];
    for (size_t i = last; i-- > 0 && (i + 1 == last || history->seconds[i + 1] > earliest);) {
        lowest = fmin(lowest, live[i]);
        if (live[i] > live[highest] && live[last] - lowest <= REGAINED_SHARE * (live[i] - lowest))
            highest = i;
    }
    return live[highest] - live[last] > sampling_error(history) ? highest + 1 : history->count;
}

static double deepest_fall(const struct history *history)
{
    double peak = 0, fall = 0;
    for (size_t i = 0; i < history->count; i++) {
        peak = fmax(peak, history->live_bytes[i]);
        fall = fmax(fall, peak - history->live_bytes[i]);
    }
    return fall;
}

static int compare_doubles(const void *a, const void *b)
{
    return COMPARE(*(const double *)a, *(const double *)b);
}

static double median_change(const struct history *history)
{
    double changes[TREND_MOST_DUMPS];
    for (size_t i = 1; i < history->count; i++)
        changes[i - 1] = fabs(history->live_bytes[i] - history->live_bytes[i - 1]);
    qsort(changes, history->count - 1, sizeof *changes, compare_doubles);
    return changes[(history->count - 2) / 2];
}

static double slope_between(const struct history *history, size_t first, size_t last)
{
    double seconds = history->seconds[last] - history->seconds[first];
    return seconds > 0 ? (history->live_bytes[last] - history->live_bytes[first]) / seconds : 0;
}

/* The line that a ruler would rest on if it were pushed up under the middle of the history: an
 * edge of its lower convex hull. */
static struct trend line_beneath(const struct history *history)
{
    size_t hull[TREND_MOST_DUMPS] = {0}, count = 1;
    for (size_t i = 1; i < history->count; i++) {
        while (count > 1 && slope_between(history, hull[count - 2], hull[count - 1]) >=
                                slope_between(history, hull[count - 2], i))
            count--;
        hull[count++] = i;
    }
    size_t edge = 1;
    while (edge + 1 < count &&
           history->seconds[hull[edge]] - history->seconds[0] < duration_of(history) / 2)
        edge++;
    return (struct trend){TREND_GROWING, slope_between(history, hull[edge - 1], hull[edge]),
                          hull[edge - 1], hull[edge], 0};
}

/* If the lows keep coming back to a rising line, what lies above it is only passing. Extends the
 * line from their first return to their last. */
static bool lows_follow(const struct history *history, struct trend *beneath)
{
    struct trend line = *beneath;
    double rise = line.bytes_per_second * duration_of(history);
    /* Dumps catch the teeth of a level sawtooth at drifting points, up to one change apart. */
    if (rise <= LEAST_STEPS * median_change(history))
        return false;
    double first = 1, latest = 0, longest_absence = 0;
    size_t returns = 0;
    for (size_t i = 0; i < history->count; i++) {
        double on_line =
            history->live_bytes[line.first] +
            line.bytes_per_second * (history->seconds[i] - history->seconds[line.first]);
        if (history->live_bytes[i] - on_line > LINE_TOLERANCE * rise)
            continue;
        double share = (history->seconds[i] - history->seconds[0]) / duration_of(history);
        if (returns++ == 0) {
            first = latest = share;
            beneath->first = i;
        }
        beneath->last = i;
        longest_absence = fmax(longest_absence, share - latest);
        latest = share;
    }
    return returns > LEAST_STEPS && first <= LINE_MARGIN && latest >= 1 - LINE_MARGIN &&
           longest_absence <= LONGEST_PAUSE;
}

static double seconds_of_step(const struct climb *climb, size_t step)
{
    return climb->history->seconds[climb->dumps[step]];
}

static double climb_seconds(const struct climb *climb)
{
    return seconds_of_step(climb, climb->steps) - seconds_of_step(climb, 0);
}

/* Whether the floor, which has not stepped up by `dump`, has stood still for too long to be only
 * between two steps. */
static bool has_stopped(const struct climb *climb, size_t dump, double longest_wait)
{
    double pause = climb->history->seconds[dump] - seconds_of_step(climb, climb->steps);
    double whole = duration_of(climb->history);
    return pause > LONGEST_PAUSE * whole ||
           (longest_wait > 0 && pause > PAUSES_OUTLASTED * longest_wait &&
            pause >= fmin(whole / QUARTERS, climb_seconds(climb)));
}

/* The longest wait that the climb's rhythm leads one to expect at its end. Waits in its earlier
 * half are too old to count, and one long wait, as between two phases of a warm-up, is not yet a
 * rhythm. */
static double expected_wait(const struct climb *climb)
{
    double middle = seconds_of_step(climb, 0) + climb_seconds(climb) / 2;
    double longest = 0, second = 0, longest_of_late = 0;
    for (size_t step = 2; step <= climb->steps; step++) {
        double wait = seconds_of_step(climb, step) - seconds_of_step(climb, step - 1);
        second = fmax(second, fmin(wait, longest));
        longest = fmax(longest, wait);
        if (seconds_of_step(climb, step) >= middle)
            longest_of_late = fmax(longest_of_late, wait);
    }
    return second > 0 ? fmin(longest_of_late, 2 * second) : longest_of_late;
}

/* Moves `stop` to the end of a climb that was one. It may have gone on for part of another step. */
static void end_climb(struct climb *climb, size_t *stop)
{
    if (climb->steps >= LEAST_STEPS) {
        size_t end = 2 * climb->dumps[climb->steps] - climb->dumps[climb->steps - 1];
        *stop = end < climb->history->count ? end : climb->history->count - 1;
    }
    climb->steps = 0;
}

/* A first step that took several dumps began before them, when the floor passed `level`. But a rise
 * after which the floor stood still for as long as a leak must grow was a load of its own. */
static size_t start_of_step(const struct climb *climb, size_t first, size_t step, double level)
{
    const struct history *history = climb->history;
    size_t start = step - 1, still_until = start;
    for (; start > first && climb->floors[start] > level; start--) {
        if (climb->floors[start - 1] < climb->floors[start])
            still_until = start - 1;
        else if (history->seconds[still_until] - history->seconds[start - 1] >
                 LEAST_SHARE * duration_of(history))
            return still_until;
    }
    return start;
}

/* Finds the rises of more than `least` after the dump `first`. Returns the dump at which the growth
 * stopped for good, or 0 if it did not. */
static size_t find_steps(struct climb *climb, size_t first, double least)
{
    const struct history *history = climb->history;
    size_t last = history->count - 1, stop = 0;
    double reached = climb->floors[first], longest_wait = 0;
    climb->steps = 0;
    for (size_t i = first + 1; i <= last; i++) {
        if (climb->floors[i] - reached <= least)
            continue;
        /* A step was taken when most of it was, not when the last crumb came. */
        size_t step = i;
        while (climb->floors[i] - climb->floors[step - 1] < least / 2)
            step--;
        bool begins = climb->steps == 0 ||
                      (!climb->follows_line && has_stopped(climb, step - 1, longest_wait));
        if (climb->steps > 0)
            longest_wait =
                fmax(longest_wait, history->seconds[step] - seconds_of_step(climb, climb->steps));
        if (begins) {
            end_climb(climb, &stop);
            climb->dumps[0] = start_of_step(climb, first, step, reached + least / 2);
        }
        climb->dumps[++climb->steps] = step;
        reached = climb->floors[i];
    }
    if (climb->steps > 0 &&
        has_stopped(climb, last, climb->steps < 2 ? longest_wait : expected_wait(climb)))
        end_climb(climb, &stop);
    return climb->steps < LEAST_STEPS ? stop : 0;
}

/* The floor when `share` of the climb has passed. Each step is spread over the wait before it, so
 * that a staircase has the pace of the ramp that it follows. */
static double floor_at(const struct climb *climb, double share)
{
    double seconds = seconds_of_step(climb, 0) + share * climb_seconds(climb);
    size_t step = 1;
    while (step < climb->steps && seconds_of_step(climb, step) < seconds)
        step++;
    double wait = seconds_of_step(climb, step) - seconds_of_step(climb, step - 1);
    double after = climb->floors[climb->dumps[step]],
           before = climb->floors[climb->dumps[step - 1]];
    return wait > 0 ? after - (after - before) * (seconds_of_step(climb, step) - seconds) / wait
                    : after;
}

/* What the floor gained in one of so many equal parts of the climb, counted from 0. */
static double gain_in(const struct climb *climb, int part, int parts)
{
    return floor_at(climb, (part + 1.0) / parts) - floor_at(climb, (double)part / parts);
}

static bool is_slowing(const struct climb *climb)
{
    /* The later quarters are small enough for noise to put them out of order. */
    double slack = 0;
    for (int quarter = 1; quarter < QUARTERS; quarter++, slack = climb->noise / 2) {
        if (gain_in(climb, quarter, QUARTERS) >
            SLOWING_RATIO * gain_in(climb, quarter - 1, QUARTERS) + slack)
            return false;
    }
    return gain_in(climb, 1, 2) <= SLOWING_RATIO * SLOWING_RATIO * gain_in(climb, 0, 2);
}

/* One load that dwarfs every other rise from the dump `first` on says nothing of their pace, so it
 * is cut down. Returns what the others add up to. */
static double cut_down_load(struct climb *climb, size_t first)
{
    size_t last = climb->history->count - 1, load = first;
    double largest = 0, second = 0;
    for (size_t i = first + 1; i <= last; i++) {
        double rise = climb->floors[i] - climb->floors[i - 1];
        second = fmax(second, fmin(rise, largest));
        load = rise > largest ? i : load;
        largest = fmax(largest, rise);
    }
    double others = climb->floors[last] - climb->floors[first] - largest;
    double excess = largest - RISES_OUTGROWN * fmax(second, climb->noise);
    for (size_t i = load; excess > 0 && i <= last; i++)
        climb->floors[i] -= excess;
    return others;
}

/* Begins a climb over moves of up to `fall`. Returns what find_steps does. */
static size_t find_large_steps(struct climb *climb, double fall)
{
    const struct history *history = climb->history;
    size_t last = history->count - 1;
    double error = sampling_error(history);
    climb->noise = fmax(error, fall);
    /* A few dumps may have missed the site's deepest fall. */
    climb->least_step = history->count < FEW_DUMPS ? climb->noise : fmax(error, STEP_SHARE * fall);
    climb->floors[last] = history->live_bytes[last];
    for (size_t i = last; i-- > 0;)
        climb->floors[i] = fmin(history->live_bytes[i], climb->floors[i + 1]);
    return find_steps(climb, 0, fmax(climb->least_step, LARGE_STEP * cut_down_load(climb, 0)));
}

/* A stray block after a long warm-up must not keep the warm-up going. So the large steps tell where
 * growth stopped, and small ones must make a climb of their own after that. */
static void find_climb(struct climb *climb, double fall)
{
    size_t stop = find_large_steps(climb, fall), last = climb->history->count - 1;
    /* But the tail of a cache that fills is no new climb. */
    find_steps(climb, 0, climb->least_step);
    climb->unbroken_seconds = climb->steps > 0 ? climb_seconds(climb) : 0;
    if (stop > 0 && (climb->steps == 0 || stop < last / 2 || !is_slowing(climb)))
        find_steps(climb, stop, climb->noise);
    if (climb->steps > 0)
        cut_down_load(climb, climb->dumps[0]);
}

/* The pace of the later half, which a warm-up does not reach. If that of the whole is about the
 * same, it is the more exact. */
static struct trend later_pace(const struct climb *climb, enum trend_kind kind)
{
    double a = gain_in(climb, 3, 6), b = gain_in(climb, 4, 6), c = gain_in(climb, 5, 6);
    double usual = 3 * fmax(fmin(a, b), fmin(fmax(a, b), c));
    /* Neither one large load nor a last interval that is cut short is the pace of the rest. */
    double gain = a + b + c > 2 * usual ? usual : fmax(usual, a + b + c);
    double pace = 2 * gain / climb_seconds(climb);
    size_t first = climb->dumps[1], last = climb->dumps[climb->steps];
    double whole_pace =
        (climb->floors[last] - climb->floors[first]) /
        fmax(seconds_of_step(climb, climb->steps) - seconds_of_step(climb, 1), 1e-9);
    if (fabs(whole_pace - pace) <= pace / 4)
        return (struct trend){kind, whole_pace, first, last, 0};
    size_t middle = climb->steps - 1;
    while (middle > 0 &&
           seconds_of_step(climb, middle) - seconds_of_step(climb, 0) > climb_seconds(climb) / 2)
        middle--;
    return (struct trend){kind, pace, climb->dumps[middle], last, 0};
}

static enum trend_kind kind_of(const struct climb *climb, bool falls_at_end)
{
    const struct history *history = climb->history;
    /* Two steps are two loads, unless the dumps left no room to show a third. */
    bool are_last = !falls_at_end && climb->dumps[1] == history->count - 2;
    bool is_cut_short = climb->steps == 2 && (are_last || history->count < FEW_DUMPS);
    if ((climb->steps < LEAST_STEPS && !is_cut_short) || climb_seconds(climb) <= 0)
        return TREND_NONE;
    if (gain_in(climb, 1, 2) < LEAST_LATER_SAMPLES * history->interval_bytes)
        return TREND_SLIGHT;
    if (is_slowing(climb))
        return TREND_SLOWING;
    double seconds = fmax(climb->unbroken_seconds, climb_seconds(climb));
    if (climb->steps >= LEAST_STEPS && seconds >= LEAST_SHARE * duration_of(history))
        return TREND_GROWING;
    return TREND_RECENT;
}

/* A slow leak must not hide a surge near the end, which is too short to set its pace. */
static double recent_pace(const struct history *history, double fall, bool falls_at_end)
{
    struct climb surge = {.history = history};
    find_large_steps(&surge, fall);
    return kind_of(&surge, falls_at_end) == TREND_RECENT
               ? later_pace(&surge, TREND_RECENT).bytes_per_second
               : 0;
}

struct trend trend_of(struct history history)
{
    if (history.count < TREND_LEAST_DUMPS || history.count > TREND_MOST_DUMPS)
        return (struct trend){0};
    /* The first interval is the start-up, or else the time in which the profiler first sees the
     * blocks that the program keeps replacing. */
    history.seconds++;
    history.live_bytes++;
    size_t recorded = --history.count;
    history.count = count_before_teardown(&history);
    if (history.count < 2 || duration_of(&history) <= 0)
        return (struct trend){0};

    double fall = deepest_fall(&history);
    struct trend line = line_beneath(&history);
    struct climb climb = {.history = &history,
                          .follows_line =
                              fall > sampling_error(&history) && lows_follow(&history, &line)};
    find_climb(&climb, climb.follows_line ? 0 : fall);
    bool falls_at_end = history.count < recorded;
    enum trend_kind kind = kind_of(&climb, falls_at_end);
    if (kind == TREND_NONE)
        return (struct trend){0};
    struct trend trend =
        climb.follows_line && kind == TREND_GROWING ? line : later_pace(&climb, kind);
    trend.recent_bytes_per_second =
        kind == TREND_RECENT ? trend.bytes_per_second : recent_pace(&history, fall, falls_at_end);
    trend.first++;
    trend.last++;
    return trend;
}

const char *trend_word(enum trend_kind kind)
{
    static const char *const words[] = {[TREND_NONE] = "none",
                                        [TREND_SLIGHT] = "slight",
                                        [TREND_SLOWING] = "slowing",
                                        [TREND_RECENT] = "recent",
                                        [TREND_GROWING] = "steady"};
    return words[kind];
}
