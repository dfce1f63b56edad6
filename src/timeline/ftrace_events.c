#include "timeline/ftrace_events.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "packet_types.pb.h"
#include "timeline/ftrace_threads.h"

enum {
    CLOCK_ID_MONOTONIC_RAW = 5,
    HEADER_ROOM = 3 * WIRE_MAX_VARINT_BYTES
};

#define EVENT(name) timeline_FtraceEvent_##name##_tag
#define COLUMN(name) timeline_CompactSched_##name##_tag

struct bundle {
    struct recording *recording;
    const struct packet_context *context;
    uint32_t cpu;
    uint32_t generation; /* changes with the schema */
    uint32_t clock_id;   /* 0 if nothing ties its clock to the others */
    uint64_t offset_ns;  /* to that clock */
    bool needs_conversion;
};

/* Gives a negative time for an event that is left out. False if memory runs out. */
static inline bool convert_time(const struct bundle *bundle, uint64_t reading, int64_t *ns)
{
    struct recording *recording = bundle->recording;
    struct moment moment = {(int64_t)(reading + bundle->offset_ns), NO_INDEX};
    if (bundle->needs_conversion) {
        if (bundle->clock_id != 0 && !clocks_read(&recording->clocks, bundle->context->scope,
                                                  bundle->clock_id, (uint64_t)moment.ns, &moment))
            return false;
        recording->omissions.unconverted_times += bundle->clock_id == 0 || moment.clock != NO_INDEX;
    }
    *ns = moment.ns;
    if (*ns < 0)
        omit(&recording->omissions, OMITTED_NEGATIVE_TIME);
    else if ((uint64_t)*ns > recording->latest_ns)
        recording->latest_ns = (uint64_t)*ns;
    return true;
}

static inline uint8_t *start_record(const struct bundle *bundle, uint64_t kind, uint32_t tid,
                                    size_t size)
{
    uint8_t *at = sorter_room(&bundle->recording->ftrace.events, HEADER_ROOM + size);
    return at ? wire_put_varint(wire_put_varint(wire_put_varint(at, kind), bundle->cpu), tid)
              : NULL;
}

/* Turns the id of an interned kernel symbol into its name, since the sequence will forget it. */
static bool name_symbol(const struct bundle *bundle, uint32_t field_number, struct span *bytes)
{
    struct buffer *out = &bundle->recording->ftrace.rewritten;
    struct cursor cursor = cursor_over(*bytes);
    struct wire_field field;
    for (const uint8_t *start = cursor.at; cursor_field(&cursor, &field); start = cursor.at) {
        if (field.tag != NUMBER_TAG(field_number))
            continue;
        struct span name = sequence_text(bundle->context->sequence,
                                         timeline_InternedData_kernel_symbols_tag, field.number);
        if (!name.data || name.size > MAX_THREAD_NAME_BYTES)
            break;
        out->size = 0;
        buffer_append(out, bytes->data, (size_t)(start - bytes->data));
        wire_append_bytes(out, field_number, name);
        buffer_append(out, cursor.at, cursor_left(&cursor));
        if (out->failed || !out->data)
            return false;
        *bytes = buffer_span(out);
        break;
    }
    return true;
}

/* The field of an event that holds a kernel symbol, or 0. */
static uint32_t symbol_field_of(uint32_t number)
{
    switch (number) {
    case EVENT(sched_blocked_reason): /* NOLINT(bugprone-branch-clone): equal by chance */
        return timeline_SchedBlockedReason_caller_tag;
    case EVENT(workqueue_activate_work):
    case EVENT(workqueue_execute_start):
    case EVENT(workqueue_execute_end):
    case EVENT(workqueue_queue_work):
        return timeline_Workqueue_function_tag;
    case EVENT(hrtimer_expire_entry):
        return timeline_Hrtimer_function_tag;
    case EVENT(funcgraph_entry):
        return timeline_FuncgraphEntry_func_tag;
    case EVENT(funcgraph_exit):
        return timeline_FuncgraphExit_func_tag;
    case EVENT(mm_shrink_slab_start):
        return timeline_ShrinkSlabStart_shrink_tag;
    default:
        return 0;
    }
}

static bool pass_on_times(struct threads *threads, const struct repeat *repeat)
{
    return threads_add_event(threads, repeat->first_ns, repeat->tid, repeat->number,
                             repeat_message(repeat)) &&
           threads_add_event(threads, repeat->last_ns, repeat->tid, repeat->number,
                             repeat_message(repeat));
}

static bool add_repeat(const struct bundle *bundle, struct repeat *repeat, uint64_t reading)
{
    struct ftrace_recording *ftrace = &bundle->recording->ftrace;
    int64_t signed_ns;
    if (!convert_time(bundle, reading, &signed_ns))
        return false;
    if (signed_ns < 0)
        return true;
    uint64_t ns = (uint64_t)signed_ns;
    if (!sightings_can_join(repeat->first_ns, ns)) {
        if (!pass_on_times(&bundle->recording->threads, repeat))
            return false;
        repeat->first_ns = repeat->last_ns = ns;
    }
    repeat->first_ns = ns < repeat->first_ns ? ns : repeat->first_ns;
    repeat->last_ns = ns > repeat->last_ns ? ns : repeat->last_ns;

    struct repeat_record record = {KIND_REPEAT, (uint8_t)bundle->cpu,
                                   (uint16_t)(repeat - ftrace->repeats.list.items)};
    uint8_t *at = sorter_room(&ftrace->events, sizeof record);
    if (!at)
        return false;
    memcpy(at, &record, sizeof record);
    sorter_commit(&ftrace->events, ns, at + sizeof record);
    return true;
}

/* An event, and what is needed to look for it among the repeats. */
struct unread_event {
    struct span bytes;
    struct span timeless; /* absent if it cannot be a repeat */
    uint64_t reading;
    uint64_t hash;
};

/* `parsed` lacks only its bytes. */
static bool offer_repeat(const struct bundle *bundle, const struct unread_event *event,
                         struct repeat *parsed, struct span message)
{
    struct repeats *repeats = &bundle->recording->ftrace.repeats;
    if (!event->timeless.data || parsed->kind >= KIND_OF_FIRST_NUMBER ||
        event_changes_threads(parsed->number) || !repeats_note(repeats, event->hash))
        return true;
    parsed->generation = bundle->generation;
    parsed->size = (uint8_t)event->timeless.size;
    parsed->message_start = (uint8_t)(message.data - event->timeless.data);
    parsed->message_size = (uint8_t)message.size;
    memset(parsed->bytes, 0, sizeof parsed->bytes);
    memcpy(parsed->bytes, event->timeless.data, parsed->size);
    return repeats_add(repeats, event->hash, parsed);
}

static bool parse_event(const struct bundle *bundle, const struct unread_event *unread)
{
    struct recording *recording = bundle->recording;
    struct repeat event;
    event.tid = 0;
    event.number = 0;
    struct span message = {0};
    uint64_t reading = 0;
    unsigned times = 0;
    struct cursor cursor = cursor_over(unread->bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(EVENT(timestamp))) {
            reading = field.number;
            times++;
        } else if (field.tag == NUMBER_TAG(EVENT(pid))) {
            event.tid = (int32_t)field.number;
        } else if ((field.tag & 7) == PB_WT_STRING) {
            event.number = field.tag >> 3;
            message = field.bytes;
        }
    }
    if (times == 0 || !message.data || message.size > MAX_FTRACE_EVENT_BYTES)
        return omit(&recording->omissions, OMITTED_MALFORMED_FTRACE);
    int64_t ns;
    if (!convert_time(bundle, reading, &ns))
        return false;
    if (ns < 0)
        return true;

    const struct trace_schema *schema = recording->job->schema;
    const struct schema_field *field =
        schema_field(&schema->schema, schema->ftrace_event_type, event.number);
    event.kind = field && field->type == FIELD_MESSAGE
                     ? KIND_OF_FIRST_FIELD + schema_index_of(&schema->schema, field)
                     : KIND_OF_FIRST_NUMBER + event.number;
    event.first_ns = event.last_ns = (uint64_t)ns;
    uint32_t symbol_field = symbol_field_of(event.number);
    if (!threads_add_event(&recording->threads, (uint64_t)ns, event.tid, event.number, message) ||
        (symbol_field != 0 ? !name_symbol(bundle, symbol_field, &message)
                           : times == 1 && !offer_repeat(bundle, unread, &event, message)))
        return false;

    uint8_t *at = start_record(bundle, event.kind, (uint32_t)event.tid, message.size);
    if (!at)
        return false;
    memcpy(at, message.data, message.size);
    sorter_commit(&recording->ftrace.events, (uint64_t)ns, at + message.size);
    return true;
}

static inline struct unread_event hash_event(const struct bundle *bundle, struct span bytes)
{
    struct unread_event event = {.bytes = bytes};
    struct cursor rest = cursor_over(bytes);
    uint64_t tag;
    if (cursor_varint(&rest, &tag) && tag == NUMBER_TAG(EVENT(timestamp)) &&
        cursor_varint(&rest, &event.reading) && cursor_left(&rest) <= MAX_REPEAT_BYTES &&
        bundle->cpu <= UINT8_MAX) {
        event.timeless = (struct span){rest.at, cursor_left(&rest)};
        event.hash = XXH3_64bits(rest.at, event.timeless.size);
        repeats_prefetch_slot(&bundle->recording->ftrace.repeats, event.hash);
    }
    return event;
}

static bool read_group(const struct bundle *bundle, const struct unread_event *events, size_t count)
{
    const struct repeats *repeats = &bundle->recording->ftrace.repeats;
    for (size_t i = 0; i < count; i++)
        repeats_prefetch_entry(repeats, events[i].hash);
    for (const struct unread_event *event = events; event < events + count; event++) {
        struct repeat *repeat =
            event->timeless.data
                ? repeats_find(repeats, event->hash, event->timeless, bundle->generation)
                : NULL;
        if (repeat ? !add_repeat(bundle, repeat, event->reading) : !parse_event(bundle, event))
            return false;
    }
    return true;
}

static bool read_events(const struct bundle *bundle, struct span bytes)
{
    struct unread_event group[32];
    size_t count = 0;
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag != BYTES_TAG(timeline_FtraceEventBundle_event_tag))
            continue;
        if (bundle->cpu >= MAX_CPUS)
            omit(&bundle->recording->omissions, OMITTED_MALFORMED_FTRACE);
        else
            group[count++] = hash_event(bundle, field.bytes);
        if (count == COUNT_OF(group) && !read_group(bundle, group, count))
            return false;
        count %= COUNT_OF(group);
    }
    return read_group(bundle, group, count);
}

/* The packed run nearly always goes on, which needs no call. */
static inline __attribute__((always_inline)) bool next_in_column(struct wire_numbers *column,
                                                                 uint64_t *value)
{
    return cursor_varint(&column->packed, value) || wire_next_number(column, value);
}

/* `numbers` are the fields that hold the times, and then the members of struct compact_event. */
static bool read_columns(const struct bundle *bundle, struct span compact, uint32_t kind,
                         const uint32_t numbers[5])
{
    struct recording *recording = bundle->recording;
    const index_array *names = &recording->ftrace.bundle_names;
    struct wire_numbers columns[5];
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        columns[i] = wire_numbers_of(compact, numbers[i]);
    for (uint64_t reading = 0, step; next_in_column(&columns[0], &step);) {
        reading += step;
        struct compact_event event;
        if (!next_in_column(&columns[1], &event.tid) ||
            !next_in_column(&columns[2], &event.priority) ||
            !next_in_column(&columns[3], &event.name) ||
            !next_in_column(&columns[4], &event.state_or_cpu) || event.name >= names->count) {
            omit(&recording->omissions, OMITTED_MALFORMED_FTRACE);
            continue;
        }
        int64_t ns;
        if (!convert_time(bundle, reading, &ns))
            return false;
        if (ns < 0)
            continue;
        uint32_t name = names->items[event.name];
        if (kind == KIND_COMPACT_SWITCH &&
            !threads_see_name(&recording->threads, (uint64_t)ns, (int32_t)event.tid,
                              string_pool_span(&recording->threads.names, name)))
            return false;
        uint8_t *at = start_record(bundle, kind, 0, 4 * (size_t)WIRE_MAX_VARINT_BYTES);
        if (!at)
            return false;
        at = wire_put_varint(wire_put_varint(at, (uint32_t)event.tid), (uint32_t)event.priority);
        at = wire_put_varint(wire_put_varint(at, name), event.state_or_cpu);
        sorter_commit(&recording->ftrace.events, (uint64_t)ns, at);
        recording->ftrace.has_compact_events = true;
    }
    return true;
}

static bool read_compact(const struct bundle *bundle, struct span compact)
{
    static const uint32_t switches[] = {COLUMN(switch_timestamp), COLUMN(switch_next_pid),
                                        COLUMN(switch_next_prio), COLUMN(switch_next_comm_index),
                                        COLUMN(switch_prev_state)};
    static const uint32_t wakings[] = {COLUMN(waking_timestamp), COLUMN(waking_pid),
                                       COLUMN(waking_prio), COLUMN(waking_comm_index),
                                       COLUMN(waking_target_cpu)};
    index_array *names = &bundle->recording->ftrace.bundle_names;
    names->count = 0;
    struct cursor cursor = cursor_over(compact);
    for (struct span name; cursor_find(&cursor, COLUMN(intern_table), &name);) {
        uint32_t index = threads_intern_name(&bundle->recording->threads, name);
        if (index == NO_INDEX || !array_append(names, index))
            return false;
    }
    return read_columns(bundle, compact, KIND_COMPACT_SWITCH, switches) &&
           read_columns(bundle, compact, KIND_COMPACT_WAKING, wakings);
}

/* Kernels without the boot clock use another, and some bundles give a reading of both. */
static bool choose_clock(struct bundle *bundle, uint64_t ftrace_clock)
{
    struct recording *recording = bundle->recording;
    bundle->clock_id = CLOCK_ID_BOOTTIME;
    if (ftrace_clock == timeline_FtraceClock_FTRACE_CLOCK_UNSPECIFIED)
        bundle->offset_ns = 0;
    else if (recording->ftrace.has_clock_offset)
        bundle->offset_ns = recording->ftrace.clock_offset_ns;
    else if (ftrace_clock == timeline_FtraceClock_FTRACE_CLOCK_MONO_RAW)
        bundle->clock_id = CLOCK_ID_MONOTONIC_RAW;
    else
        bundle->clock_id = 0;
    bundle->needs_conversion = bundle->clock_id != recording->clocks.trace_clock_id;
    /* A first reading fixes the trace's clock, so that no later snapshot changes it. */
    return bundle->needs_conversion || clocks_read(&recording->clocks, bundle->context->scope,
                                                   bundle->clock_id, 0, &(struct moment){0});
}

bool ftrace_read_bundle(struct recording *recording, const struct packet_context *context,
                        struct span bytes)
{
    uint64_t cpu = MAX_CPUS, ftrace_clock = 0, ftrace_ns = 0, boot_ns = 0;
    struct span compact = {0};
    bool ok = true;
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(timeline_FtraceEventBundle_event_tag))
            continue;
        if (field.tag == NUMBER_TAG(timeline_FtraceEventBundle_cpu_tag))
            cpu = field.number < MAX_CPUS ? field.number : MAX_CPUS;
        else if (field.tag == BYTES_TAG(timeline_FtraceEventBundle_compact_sched_tag))
            compact = field.bytes;
        else if (field.tag == NUMBER_TAG(timeline_FtraceEventBundle_lost_events_tag))
            recording->omissions.kernel_losses += field.number != 0;
        else if (field.tag == NUMBER_TAG(timeline_FtraceEventBundle_ftrace_clock_tag))
            ftrace_clock = field.number;
        else if (field.tag == NUMBER_TAG(timeline_FtraceEventBundle_ftrace_timestamp_tag))
            ftrace_ns = field.number;
        else if (field.tag == NUMBER_TAG(timeline_FtraceEventBundle_boot_timestamp_tag))
            boot_ns = field.number;
        else if (field.tag == BYTES_TAG(timeline_FtraceEventBundle_generic_event_descriptors_tag))
            ok = trace_schema_add(recording->job->schema,
                                  (struct embedded_descriptor){EMBEDDED_EVENT, field.bytes},
                                  recording->job->warnings);
    }
    if (!cursor_at_end(&cursor) || (cpu >= MAX_CPUS && compact.data))
        omit(&recording->omissions, OMITTED_MALFORMED_FTRACE);
    if (ftrace_ns != 0 && boot_ns != 0) {
        recording->ftrace.has_clock_offset = true;
        recording->ftrace.clock_offset_ns = boot_ns - ftrace_ns;
    }

    struct bundle bundle = {.recording = recording,
                            .context = context,
                            .cpu = (uint32_t)cpu,
                            .generation = (uint32_t)recording->job->schema->schema.fields.count};
    return ok && choose_clock(&bundle, ftrace_clock) &&
           (!compact.data || cpu >= MAX_CPUS || read_compact(&bundle, compact)) &&
           read_events(&bundle, bytes);
}

bool ftrace_finish(struct recording *recording)
{
    const struct repeats *repeats = &recording->ftrace.repeats;
    bool ok = true;
    for (size_t i = 0; ok && i < repeats->list.count; i++)
        ok = pass_on_times(&recording->threads, &repeats->list.items[i]);
    return ok;
}
