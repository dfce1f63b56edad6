/* Sample types mostly come in pairs, a count and then a weight: samples and cpu, contentions and
 * delay, cycles_sample and cycles_event. Each pair, or type on its own, is an event. */
#include "import/pprof/pprof_events.h"

#include "base/words.h"
#include "import/sampling.h"

struct event_columns {
    uint32_t count; /* these two are places among a sample's values, or NO_INDEX */
    uint32_t weight;
    int64_t scale;  /* turns the weight, or else the count, into the event's unit */
    int64_t period; /* the weight of one sample, or 0 */
    uint32_t event;
};

typedef ARRAY(struct event_columns) event_array;

/* 0 if it is no unit of time. */
static int64_t nanoseconds_in(struct span unit)
{
    static const struct {
        const char *name, *symbol;
        int64_t nanoseconds;
    } units[] = {{"nanoseconds", "ns", 1},
                 {"microseconds", "us", 1000},
                 {"milliseconds", "ms", 1000000},
                 {"seconds", "s", 1000000000}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (word_is(unit, units[i].name) || word_is(unit, units[i].symbol))
            return units[i].nanoseconds;
    }
    return 0;
}

static bool counts_samples(struct pprof_value_type type)
{
    return word_is(type.name, "samples") || word_is(type.name, "sample") ||
           word_is(type.unit, "samples") || drop_ending(&type.name, "_samples") ||
           drop_ending(&type.name, "_sample");
}

static bool is_pair(struct pprof_value_type first, struct pprof_value_type second)
{
    return !counts_samples(second) &&
           (counts_samples(first) ||
            (word_is(first.unit, UNIT_COUNT) && !word_is(second.unit, UNIT_COUNT)));
}

/* Ours says "event: cpu-clock (100 Hz)", or "event: page-faults (every 10 events); ...". */
static void read_comment(const struct pprof_file *file, struct sampled_event *event)
{
    struct span comment = pprof_file_comment(file, "event: "), name, rate;
    if (!comment.data)
        return;
    if (take_until(&comment, ';', &name))
        comment = name;
    name = comment;
    if (take_until(&comment, '(', &name) && take_until(&comment, ')', &rate)) {
        struct span first = take_word(&rate);
        uint64_t number;
        if (word_is(rate, "Hz") && parse_number(first, 10, &number))
            event->frequency = number;
        else if (word_is(rate, "event"))
            event->period = 1;
        else if (word_is(first, "every") && parse_number(take_word(&rate), 10, &number))
            event->period = number;
    }
    event->name = trim_blanks(name);
    if (word_is(event->name, "not recorded"))
        event->name.size = 0;
}

/* Where all samples weigh the same, our profiles hold only their count and their rate. */
static int64_t find_even_weight(struct sampled_event *event)
{
    if (event->frequency > 0 && sampling_is_clock(event->name))
        event->period = 1000000000 / event->frequency;
    event->has_weights = event->weight_is_optional =
        event->period > 0 && event->period <= INT64_MAX;
    return event->has_weights ? (int64_t)event->period : 1;
}

static bool record_event(const struct pprof_file *file, struct event_columns *columns, bool is_only)
{
    bool has_weights = columns->weight != NO_INDEX;
    struct pprof_value_type type =
        file->types.items[has_weights ? columns->weight : columns->count];
    struct sampled_event event = {.name = type.name, .has_weights = has_weights};
    if (counts_samples(type))
        event.name.size = 0;
    drop_ending(&event.name, "_event");

    columns->scale = has_weights ? nanoseconds_in(type.unit) : 0;
    if (has_weights)
        event.unit = columns->scale > 0 ? span_of_text(UNIT_NANOSECONDS) : type.unit;
    if (columns->scale == 0)
        columns->scale = 1;
    if (has_weights && span_equals(type.name, file->period_type.name) &&
        span_equals(type.unit, file->period_type.unit) &&
        !__builtin_mul_overflow(file->period, columns->scale, &columns->period))
        event.period = (uint64_t)columns->period;
    else
        columns->period = 0;
    if (is_only)
        read_comment(file, &event);
    if (!has_weights)
        columns->scale = find_even_weight(&event);
    return sampling_event(file->recorder, &event, &columns->event);
}

static bool find_events(const struct pprof_file *file, event_array *events)
{
    const struct pprof_value_type *types = file->types.items;
    for (uint32_t i = 0; i < file->types.count; i++) {
        struct event_columns columns = {NO_INDEX, NO_INDEX, 0, 0, 0};
        if (i + 1 < file->types.count && is_pair(types[i], types[i + 1])) {
            columns.count = i++;
            columns.weight = i;
        } else if (counts_samples(types[i]) || word_is(types[i].unit, UNIT_COUNT)) {
            columns.count = i;
        } else {
            columns.weight = i;
        }
        bool is_only = events->count == 0 && i + 1 == file->types.count;
        if (!record_event(file, &columns, is_only) || !array_append(events, columns))
            return false;
    }
    return true;
}

/* False if the weight is too large. */
static bool read_values(const struct pprof_samples *samples, const struct event_columns *columns,
                        struct perf_sample *sample)
{
    const int64_t *values = samples->values.items;
    sample->event = columns->event;
    sample->count = columns->count == NO_INDEX ? 0 : values[columns->count];
    int64_t weight = columns->weight == NO_INDEX ? sample->count : values[columns->weight];
    if (__builtin_mul_overflow(weight, columns->scale, &sample->weight))
        return false;
    if (columns->count == NO_INDEX && columns->period > 0)
        sample->count = sample->weight / columns->period;
    if (sample->count == 0 && sample->weight > 0)
        sample->count = 1;
    return true;
}

static bool record_sample(struct pprof_samples *samples, const event_array *events,
                          struct pprof_process process)
{
    struct recorder *recorder = samples->file->recorder;
    struct perf_sample sample = {.time_ns = NO_TIME, .callstack = NO_INDEX, .cpu = NO_INDEX};
    for (size_t i = 0; i < events->count; i++) {
        if (!read_values(samples, &events->items[i], &sample))
            return sampling_refuse(samples->input, recorder, T2P_ERROR_LIMIT,
                                   "has a weight that is past the limit of 2^63");
        if (sample.count == 0)
            continue;
        if (sample.callstack == NO_INDEX &&
            !(pprof_samples_thread(samples, process, &sample.thread) &&
              pprof_samples_callstack(samples, &sample.callstack)))
            return false;
        if (!recorder_sample(recorder, &sample))
            return false;
    }
    return true;
}

bool pprof_record_events(struct pprof_samples *samples)
{
    event_array events = {0};
    struct pprof_process process = pprof_process_of_file(samples->file);
    bool ok = find_events(samples->file, &events);
    while (ok && pprof_samples_next(samples))
        ok = record_sample(samples, &events, process);
    free(events.items);
    return ok;
}
