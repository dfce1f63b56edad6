#include "import/perf_data/events.h"

#include <inttypes.h>

#include "import/sampling.h"

struct counter {
    struct counter_key {
        uint64_t id;
        uint64_t tid;
    } key;
    uint64_t value;
};

void events_init(struct events *events, struct recorder *recorder)
{
    *events = (struct events){.recorder = recorder,
                              .ids = TABLE_OF(struct event_id),
                              .counters = TABLE_OF(struct counter)};
}

void events_free(struct events *events)
{
    free(events->list.items);
    table_free(&events->ids);
    table_free(&events->counters);
}

bool events_add_id(struct events *events, uint64_t id, uint64_t event)
{
    if (event >= events->list.count)
        return true;
    struct event_id *known = table_intern(&events->ids, &id, NULL);
    if (known)
        known->event = (uint32_t)event;
    return known != NULL;
}

/* The struct has grown over the years, and what an old one lacks is 0. */
bool events_add(struct events *events, struct span attr, struct span ids)
{
    enum {
        SKIPPED_BYTES = 24 /* wake-ups, breakpoints and further configuration */
    };
    struct fields fields = {.rest = attr};
    struct event event = {.type = fields_u32(&fields)};
    fields_u32(&fields);
    event.config = fields_u64(&fields);
    event.rate = fields_u64(&fields);
    event.sample_fields = fields_u64(&fields);
    event.read_fields = fields_u64(&fields);
    event.flags = fields_u64(&fields);
    fields_bytes(&fields, SKIPPED_BYTES);
    event.branch_fields = fields_u64(&fields);
    event.user_registers = fields_u64(&fields);
    bool ok = array_append(&events->list, event);
    for (size_t at = 0; ok && at + sizeof(uint64_t) <= ids.size; at += sizeof(uint64_t))
        ok = events_add_id(events, load_u64(ids.data + at), events->list.count - 1);
    return ok && (events->list.count <= MAX_EVENTS ||
                  fail(events->recorder->error, T2P_ERROR_LIMIT,
                       "the recording has more events than the limit of %d", MAX_EVENTS));
}

bool events_name(struct events *events, size_t event, struct span name)
{
    return event >= events->list.count ||
           recorder_string(events->recorder, name, &events->list.items[event].name);
}

bool events_name_by_config(struct events *events, uint64_t type, uint64_t config, struct span name)
{
    for (size_t i = 0; i < events->list.count; i++) {
        const struct event *event = &events->list.items[i];
        if (event->type == type && event->config == config && !events_name(events, i, name))
            return false;
    }
    return true;
}

static size_t bytes_of(uint64_t fields)
{
    return sizeof(uint64_t) * (size_t)__builtin_popcountll(fields);
}

/* perf sees to it that all events have the id in one place: counted from the start of a sample,
 * and from the end of any other record. */
static uint64_t id_of(uint64_t fields, const struct record *record)
{
    struct span body = record->body;
    bool is_sample = record->type == RECORD_SAMPLE;
    size_t others = 0;
    if (!(fields & SAMPLE_IDENTIFIER))
        others = bytes_of(fields & (is_sample ? SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR
                                              : SAMPLE_STREAM_ID | SAMPLE_CPU));
    if (!(fields & (SAMPLE_IDENTIFIER | SAMPLE_ID)) || body.size < others + sizeof(uint64_t))
        return 0;
    return load_u64(body.data + (is_sample ? others : body.size - others - sizeof(uint64_t)));
}

uint32_t events_find(const struct events *events, const struct record *record)
{
    if (events->list.count <= 1)
        return events->list.count == 1 ? 0 : NO_INDEX;
    uint64_t id = id_of(events->list.items[0].sample_fields, record);
    const struct event_id *known = table_find(&events->ids, &id);
    if (known)
        return known->event;
    /* Records that perf makes up have the id 0, and the first event's layout. */
    return id == 0 || record->type != RECORD_SAMPLE ? 0 : NO_INDEX;
}

bool events_read_counter(struct events *events, uint64_t id, uint32_t tid, uint64_t value,
                         uint32_t *event, uint64_t *gain)
{
    const struct event_id *known = table_find(&events->ids, &id);
    *gain = 0;
    if (!known)
        return true;
    *event = known->event;
    /* Threads that inherit an event share its id, but each counts for itself. */
    bool is_inherited = events->list.items[*event].flags & ATTR_INHERIT;
    struct counter *counter =
        table_intern(&events->counters, &(struct counter_key){id, is_inherited ? tid : 0}, NULL);
    if (!counter)
        return false;
    *gain = value >= counter->value ? value - counter->value : value;
    counter->value = value;
    return true;
}

uint64_t event_usual_weight(const struct event *event)
{
    if (!(event->flags & ATTR_FREQUENCY))
        return event->rate;
    return event_is_clock(event) && event->rate > 0 ? 1000000000 / event->rate : 0;
}

/* For a file that is too old to name its events, or has lost its end. */
static void append_usual_name(struct buffer *out, const struct event *event)
{
    static const char *const hardware[] = {"cycles",
                                           "instructions",
                                           "cache-references",
                                           "cache-misses",
                                           "branches",
                                           "branch-misses",
                                           "bus-cycles",
                                           "stalled-cycles-frontend",
                                           "stalled-cycles-backend",
                                           "ref-cycles"};
    static const char *const software[] = {
        "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
        "minor-faults", "major-faults", "alignment-faults", "emulation-faults"};
    if (event->type == TYPE_HARDWARE && event->config < COUNT_OF(hardware))
        buffer_append_text(out, hardware[event->config]);
    else if (event->type == TYPE_SOFTWARE && event->config < COUNT_OF(software))
        buffer_append_text(out, software[event->config]);
    else
        buffer_printf(out, "type-%" PRIu32 "-config-0x%" PRIx64, event->type, event->config);
}

bool events_record(struct events *events, uint32_t event, uint32_t *id)
{
    const struct event *row = &events->list.items[event];
    bool has_frequency = row->flags & ATTR_FREQUENCY;
    struct sampled_event sampled = {
        .name = string_pool_span(&events->recorder->strings, row->name),
        .has_weights =
            (row->sample_fields & (SAMPLE_PERIOD | SAMPLE_READ)) || event_usual_weight(row) > 0,
        .unit = span_of_text(event_is_clock(row) ? UNIT_NANOSECONDS : ""),
        .period = has_frequency ? 0 : row->rate,
        .frequency = has_frequency ? row->rate : 0};
    struct buffer usual_name = {0};
    if (row->name == EMPTY_STRING) {
        append_usual_name(&usual_name, row);
        sampled.name = buffer_span(&usual_name);
    }
    bool ok = !usual_name.failed && sampling_event(events->recorder, &sampled, id);
    buffer_free(&usual_name);
    return ok;
}
