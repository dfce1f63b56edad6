/* Callstack samples, and the events that trigger them. */
#include <inttypes.h>

#include "store/recorder_parts.h"

static void describe_rate(const struct perf_event *event, struct buffer *out)
{
    if (event->frequency > 0)
        buffer_printf(out, "%" PRIu64 " Hz", event->frequency);
    else if (event->period > 0 && perf_event_is_clock(event))
        buffer_printf(out, "every %" PRIu64 " ns", event->period);
    else if (event->period == 1)
        buffer_append_text(out, "every event");
    else if (event->period > 0)
        buffer_printf(out, "every %" PRIu64 " events", event->period);
}

bool recorder_event(struct recorder *recorder, const struct event_key *key, uint32_t *id)
{
    bool added;
    if (!table_intern_index(&recorder->events, key, id, &added))
        return false;
    if (!added)
        return true;
    struct perf_event row = {
        .name = recorder_text(recorder, key->name),
        .is_cpu_time = key->flags & EVENT_IS_CPU_TIME,
        .unit = recorder_text(recorder, key->unit),
        .period = key->period,
        .frequency = key->frequency,
        .is_off_cpu = key->flags & EVENT_IS_OFF_CPU,
        .weight_is_optional = key->flags & EVENT_WEIGHT_IS_OPTIONAL,
    };
    if (!row.name || !row.unit)
        return false;
    struct buffer rate = {0};
    describe_rate(&row, &rate);
    row.rate = buffer_text(&rate);
    bool ok = !rate.failed && recorder_insert(recorder, STORE_PERF_EVENTS, &row);
    buffer_free(&rate);
    return ok;
}

bool recorder_sample(struct recorder *recorder, const struct perf_sample *sample)
{
    if ((sample->time_ns | sample->count | sample->weight) < 0)
        return fail(recorder->error, T2P_ERROR_BAD_INPUT,
                    "a sample has a negative time, count or weight");
    if (__builtin_add_overflow(recorder->sample_count, sample->count, &recorder->sample_count) ||
        __builtin_add_overflow(recorder->sample_weight, sample->weight, &recorder->sample_weight))
        return fail(recorder->error, T2P_ERROR_LIMIT,
                    "the samples' counts or weights add up to more than %" PRId64
                    ", which is the limit",
                    INT64_MAX);
    recorder_cover_time(recorder, sample->time_ns);
    return perf_samples_append(&recorder->samples, sample, recorder->error);
}

bool recorder_revise_samples(struct recorder *recorder, revise_sample_fn *revise, void *context)
{
    if (!records_flush(&recorder->samples, recorder->error))
        return false;
    struct perf_samples samples = perf_samples_of(recorder->store, recorder->error);
    store_clear_key(recorder->store, STORE_PERF_SAMPLES, recorder->samples.key);
    bool ok = true;
    for (struct perf_sample sample; ok && perf_samples_next(&samples, &sample);)
        ok = revise(context, &sample) &&
             perf_samples_append(&recorder->samples, &sample, recorder->error);
    return perf_samples_end(&samples) && ok;
}
