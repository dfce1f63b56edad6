#include "analysis/noise.h"

#include <math.h>

double noise_interval_bytes(const struct trace *trace, const struct group *group)
{
    double longest = 0;
    for (size_t i = 0; group->kind == T2P_KIND_HEAP && i < group->choices.count; i++) {
        int64_t interval =
            trace->dumps.items[group->choices.items[i]->last_dump].sampling_interval_bytes;
        longest = fmax(longest, interval > 0 ? (double)interval : DEFAULT_INTERVAL_BYTES);
    }
    return longest;
}

/* What some samples add up to. */
struct estimate {
    double amount;
    double samples;
};

/* Samples arrive as a Poisson process. heapprofd records an allocation above the interval exactly,
 * so however large a sample is, it is in doubt by about one interval. */
static double variance_of(const struct sampling *sampling, const struct sample_type *type,
                          enum side side, struct estimate estimate)
{
    double amount = fabs(estimate.amount), samples = fabs(estimate.samples);
    if (sampling->kind == T2P_KIND_PERF)
        return amount * amount / fmax(samples, 1);
    double interval = sampling->interval_bytes[side];
    if (interval <= 1)
        return 0;
    if (!sample_type_is_bytes(type))
        return amount;
    return samples > 0 ? fmin(amount, 2 * samples * interval) * interval : amount * interval;
}

static struct estimate estimate_of(const int64_t *values, enum value value, const double *scales)
{
    enum value count = value < VALUE_LIVE_COUNT ? VALUE_ALLOCATED_COUNT : VALUE_LIVE_COUNT;
    return (struct estimate){(double)values[value] / (scales ? scales[value] : 1),
                             (double)values[count] / (scales ? scales[count] : 1)};
}

static struct estimate estimate_between(const int64_t *before, const int64_t *after,
                                        enum value value)
{
    struct estimate first = estimate_of(before, value, NULL),
                    last = estimate_of(after, value, NULL);
    return (struct estimate){last.amount - first.amount, last.samples - first.samples};
}

/* Within one run, only what was allocated or freed between the dumps is in doubt. */
static double variance_in_one_run(const struct sampling *sampling, const struct sample_type *type,
                                  const int64_t *before, const int64_t *after)
{
    struct estimate change = estimate_between(before, after, type->value);
    struct estimate allocated = estimate_between(
        before, after, sample_type_is_bytes(type) ? VALUE_ALLOCATED_BYTES : VALUE_ALLOCATED_COUNT);
    struct estimate freed = {allocated.amount - change.amount, allocated.samples - change.samples};
    return variance_of(sampling, type, AFTER, allocated) +
           variance_of(sampling, type, AFTER, freed);
}

bool noise_explains(const struct sampling *sampling, const struct sample_type *type,
                    const int64_t *before, const int64_t *after, size_t row_count)
{
    enum value value = type->value;
    double change = (double)change_between(before[value], after[value]);
    if (change == 0 || sampling->kind == T2P_KIND_JAVA_HEAP)
        return false;
    double scale = sampling->scales ? sampling->scales[value] : 1;
    double variance =
        scale * scale *
            variance_of(sampling, type, BEFORE, estimate_of(before, value, sampling->scales)) +
        variance_of(sampling, type, AFTER, estimate_of(after, value, NULL));
    if (sampling->is_one_run && !sampling->scales)
        variance = fmin(variance, variance_in_one_run(sampling, type, before, after));
    /* That is 3 standard deviations for one row and 4.8 for a thousand, which chance passes in
     * about one table of 500. */
    return change * change <= 2 * log(100 * fmax((double)row_count, 1)) * variance;
}
