#include "import/perfetto/events.h"

#include <inttypes.h>

enum {
    COUNTER_CPU_CLOCK = 1,
    COUNTER_TASK_CLOCK = 3,
    COUNTER_CPU_CYCLES = 10,
    COUNTER_REFERENCE_CYCLES = 19,
};

/* StackSample.Unit. The rest count things. */
enum {
    STACK_UNIT_NANOSECONDS = 1,
    STACK_UNIT_CPU_CYCLES = 2,
    STACK_UNIT_BYTES = 4,
};

enum {
    SECOND_NS = 1000000000
};

/* 0 for a tracepoint or a raw event. traced_perf samples the CPU clock unless told otherwise. */
static uint64_t counter_of(const Timebase *timebase)
{
    if (timebase->has_tracepoint || timebase->raw_event.data)
        return 0;
    return timebase->counter ? timebase->counter : COUNTER_CPU_CLOCK;
}

/* Names the event as perf(1) does. */
static bool name_timebase(struct recorder *recorder, const Timebase *timebase, uint32_t *name)
{
    static const char *const counters[] = {
        [COUNTER_CPU_CLOCK] = "cpu-clock",
        [2] = "page-faults",
        [COUNTER_TASK_CLOCK] = "task-clock",
        [4] = "context-switches",
        [5] = "cpu-migrations",
        [6] = "minor-faults",
        [7] = "major-faults",
        [8] = "alignment-faults",
        [9] = "emulation-faults",
        [COUNTER_CPU_CYCLES] = "cpu-cycles",
        [11] = "instructions",
        [12] = "cache-references",
        [13] = "cache-misses",
        [14] = "branch-instructions",
        [15] = "branch-misses",
        [16] = "bus-cycles",
        [17] = "stalled-cycles-frontend",
        [18] = "stalled-cycles-backend",
        [COUNTER_REFERENCE_CYCLES] = "ref-cycles",
    };
    uint64_t counter = counter_of(timebase);
    if (counter == 0) {
        struct span given = timebase->has_tracepoint ? timebase->tracepoint.name : timebase->name;
        return recorder_string(recorder, given.size > 0 ? given : span_of_text("a raw event"),
                               name);
    }
    if (counter < COUNT_OF(counters))
        return recorder_string(recorder, span_of_text(counters[counter]), name);
    struct buffer text = {0};
    buffer_printf(&text, "counter %" PRIu64, counter);
    bool ok = !text.failed && recorder_string(recorder, buffer_span(&text), name);
    buffer_free(&text);
    return ok;
}

/* Where every sample weighs the same, that is used and not the counter's rise, which also takes in
 * idle time and the samples of processes that were not profiled. */
static bool read_timebase(struct recorder *recorder, const Timebase *timebase,
                          struct sample_defaults *defaults)
{
    uint64_t counter = counter_of(timebase);
    bool is_clock = counter == COUNTER_CPU_CLOCK || counter == COUNTER_TASK_CLOCK;
    bool is_cycles = counter == COUNTER_CPU_CYCLES || counter == COUNTER_REFERENCE_CYCLES;
    struct event_key key = {.frequency = timebase->frequency,
                            .flags = is_clock || is_cycles ? EVENT_IS_CPU_TIME : 0};
    const char *unit = is_clock ? UNIT_NANOSECONDS : UNIT_COUNT;
    if (key.frequency > 0 && !is_clock) {
        defaults->weight = WEIGHT_FROM_COUNTER;
    } else {
        key.period = key.frequency > 0 ? SECOND_NS / key.frequency : timebase->period;
        key.flags |= EVENT_WEIGHT_IS_OPTIONAL;
        if (key.period > 0 && key.period <= INT64_MAX)
            defaults->weight = (int64_t)key.period;
        else
            unit = "";
    }
    return name_timebase(recorder, timebase, &key.name) &&
           recorder_string(recorder, span_of_text(unit), &key.unit) &&
           recorder_event(recorder, &key, &defaults->event);
}

bool events_read_defaults(struct recorder *recorder, const TracePacketDefaults *message,
                          struct sample_defaults *defaults)
{
    const StackSampleDefaults *of_stacks = &message->stack_sample_defaults;
    *defaults = NO_SAMPLE_DEFAULTS;
    return recorder_string(recorder, of_stacks->source, &defaults->source) &&
           recorder_string(recorder, of_stacks->primary_descriptor, &defaults->counter) &&
           (!message->perf_sample_defaults.has_timebase ||
            read_timebase(recorder, &message->perf_sample_defaults.timebase, defaults));
}

bool events_find_default(struct recorder *recorder, struct sample_defaults *defaults,
                         uint32_t *event)
{
    bool ok =
        defaults->event != NO_INDEX ||
        recorder_event(recorder, &(struct event_key){.flags = EVENT_IS_CPU_TIME}, &defaults->event);
    *event = defaults->event;
    return ok;
}

static struct span unit_of(const SampleCounter *counter)
{
    if (counter->unit == STACK_UNIT_NANOSECONDS ||
        span_equals(counter->unit_str, span_of_text("ns")))
        return span_of_text(UNIT_NANOSECONDS);
    if (counter->unit == STACK_UNIT_BYTES)
        return span_of_text("bytes");
    return counter->unit_str.size > 0 ? counter->unit_str : span_of_text(UNIT_COUNT);
}

static bool mentions_wall_time(const struct recorder *recorder, uint32_t string)
{
    return strstr(string_pool_text(&recorder->strings, string), "wall") != NULL;
}

bool events_find_counter(struct recorder *recorder, struct sample_defaults *defaults,
                         const SampleCounter *counter, bool has_weight, uint32_t *event)
{
    static const SampleCounter undescribed;
    struct span source = string_pool_span(&recorder->strings, defaults->source);
    if (!counter && !has_weight && span_equals(source, span_of_text("linux.perf")))
        return events_find_default(recorder, defaults, event);

    const SampleCounter *described = counter ? counter : &undescribed;
    struct event_key key = {.name = defaults->source};
    if ((described->name.size > 0 && !recorder_string(recorder, described->name, &key.name)) ||
        (has_weight && !recorder_string(recorder, unit_of(described), &key.unit)))
        return false;
    bool is_time = !counter || counter->unit == STACK_UNIT_CPU_CYCLES ||
                   span_equals(unit_of(counter), span_of_text(UNIT_NANOSECONDS));
    if (is_time && !mentions_wall_time(recorder, key.name) &&
        !mentions_wall_time(recorder, defaults->source))
        key.flags = EVENT_IS_CPU_TIME;
    return recorder_event(recorder, &key, event);
}

bool events_find_wall_clock(struct recorder *recorder, uint32_t *event)
{
    struct event_key key = {0};
    return recorder_string(recorder, span_of_text("wall-clock"), &key.name) &&
           recorder_event(recorder, &key, event);
}
