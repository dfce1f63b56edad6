/* Callstack samples, and the events that trigger them. */
#include <inttypes.h>

#include "store/recorder_parts.h"

static struct recorded_event *event_at(const struct recorder *recorder, size_t event)
{
    return table_at(&recorder->events, event);
}

bool recorder_add_rate(struct recorder *recorder, uint32_t id, const char *rate)
{
    struct recorded_event *event = event_at(recorder, id);
    uint32_t string;
    if (!recorder_string(recorder, span_of_text(rate), &string))
        return false;
    for (size_t i = 0; string != EMPTY_STRING && i < COUNT_OF(event->rates); i++) {
        if (event->rates[i] == EMPTY_STRING)
            event->rates[i] = string;
        if (event->rates[i] == string)
            break;
    }
    return true;
}

static bool add_rate_of_key(struct recorder *recorder, const struct event_key *key, uint32_t id)
{
    bool is_clock = strcmp(string_pool_text(&recorder->strings, key->unit), UNIT_NANOSECONDS) == 0;
    struct buffer rate = {0};
    if (key->frequency > 0)
        buffer_printf(&rate, "%" PRIu64 " Hz", key->frequency);
    else if (key->period == 1 && !is_clock)
        buffer_append_text(&rate, "every event");
    else if (key->period > 0)
        buffer_printf(&rate, "every %" PRIu64 " %s", key->period, is_clock ? "ns" : "events");
    bool ok = recorder_add_rate(recorder, id, buffer_text(&rate)) && !rate.failed;
    buffer_free(&rate);
    return ok;
}

bool recorder_event(struct recorder *recorder, const struct event_key *key, uint32_t *id)
{
    struct event_identity identity = {key->name, key->unit,
                                      key->flags & (EVENT_IS_CPU_TIME | EVENT_IS_OFF_CPU)};
    bool added;
    if (!table_intern_index(&recorder->events, &identity, id, &added))
        return false;
    struct recorded_event *event = event_at(recorder, *id);
    event->needs_weight |= !(key->flags & EVENT_WEIGHT_IS_OPTIONAL);
    event->period = added || event->period == key->period ? key->period : 0;
    return (key->flags & EVENT_HAS_OWN_RATE) || add_rate_of_key(recorder, key, *id);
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
    struct recorded_event *event = event_at(recorder, sample->event);
    if (!event->has_samples && sample->count > 0) {
        event->has_samples = true;
        event->first_weight = (uint64_t)(sample->weight / sample->count);
    }
    event->has_uneven_weights |=
        (uint64_t)sample->weight != event->first_weight * (uint64_t)sample->count;
    recorder_cover_time(recorder, sample->time_ns);
    return perf_samples_append(&recorder->samples, sample, recorder->error);
}

static bool write_event(struct recorder *recorder, const struct recorded_event *event)
{
    struct buffer rates = {0};
    for (size_t i = 0; i < COUNT_OF(event->rates) && event->rates[i] != EMPTY_STRING; i++)
        buffer_printf(&rates, "%s%s", i > 0 ? ", " : "",
                      string_pool_text(&recorder->strings, event->rates[i]));
    struct perf_event row = {
        .name = recorder_text(recorder, event->key.name),
        .rate = buffer_text(&rates),
        .is_cpu_time = event->key.flags & EVENT_IS_CPU_TIME,
        .unit = recorder_text(recorder, event->key.unit),
        .period = event->period,
        .is_off_cpu = event->key.flags & EVENT_IS_OFF_CPU,
        .has_even_weights = !event->has_uneven_weights,
        .weight_is_optional = !event->needs_weight && !event->has_uneven_weights,
    };
    bool ok =
        row.name && row.unit && !rates.failed && recorder_insert(recorder, STORE_PERF_EVENTS, &row);
    buffer_free(&rates);
    return ok;
}

bool recorder_write_samples(struct recorder *recorder)
{
    bool ok = records_flush(&recorder->samples, recorder->error);
    for (size_t i = 0; ok && i < recorder->events.count; i++)
        ok = write_event(recorder, event_at(recorder, i));
    return ok;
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
