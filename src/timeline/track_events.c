#include "timeline/track_events.h"

#include "packet_types.pb.h"
#include "timeline/event_arguments.h"

#define FIELD(name) timeline_TrackEvent_##name##_tag

enum {
    CLOCK_ID_MONOTONIC = 3,
    LAST_SCALAR = FIELD(double_counter_value)
};

struct event_reader {
    struct recording *recording;
    struct sequence *sequence;
    struct span bytes;
    uint64_t present; /* a bit for each field number up to LAST_SCALAR */
    uint64_t scalars[LAST_SCALAR + 1];
    struct span name;
    bool has_flows;
    timeline_LegacyEvent legacy;
    struct moment time;
    struct event_head head;
};

static bool has(const struct event_reader *reader, unsigned field)
{
    return reader->present >> field & 1;
}

static uint64_t scalar(const struct event_reader *reader, unsigned field)
{
    return has(reader, field) ? reader->scalars[field] : 0;
}

static int64_t ns_of_us(uint64_t us)
{
    int64_t ns;
    return __builtin_mul_overflow((int64_t)us, 1000, &ns)
               ? ((int64_t)us < 0 ? INT64_MIN : INT64_MAX)
               : ns;
}

/* Steps through a repeated field of eight-byte numbers or of varints, packed or not. */
struct numbers {
    struct cursor message, packed;
    uint32_t tag; /* of the unpacked form */
};

static struct numbers numbers_of(struct span message, uint32_t tag)
{
    return (struct numbers){.message = cursor_over(message), .tag = tag};
}

static bool next_number(struct numbers *numbers, uint64_t *bits)
{
    while (!field_next_packed(&numbers->packed, numbers->tag & 7, bits)) {
        struct wire_field field;
        if (!cursor_field(&numbers->message, &field))
            return false;
        if (field.tag == numbers->tag) {
            *bits = field_bits(&field);
            return true;
        }
        if (field.tag == BYTES_TAG(numbers->tag >> 3))
            numbers->packed = cursor_over(field.bytes);
    }
    return true;
}

static void scan(struct event_reader *reader)
{
    struct cursor cursor = cursor_over(reader->bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        uint32_t number = field.tag >> 3;
        reader->has_flows |= number == FIELD(flow_ids) || number == FIELD(terminating_flow_ids) ||
                             number == FIELD(flow_ids_old) ||
                             number == FIELD(terminating_flow_ids_old);
        if (field.tag == BYTES_TAG(FIELD(name)))
            reader->name = field.bytes;
        else if (field.tag == BYTES_TAG(FIELD(legacy_event)))
            wire_decode(field.bytes, timeline_LegacyEvent_fields, &reader->legacy);
        else if (number <= LAST_SCALAR && (field.tag & 7) != PB_WT_STRING) {
            reader->present |= (uint64_t)1 << number;
            reader->scalars[number] = field_bits(&field);
        }
    }
}

static bool add_record(struct event_reader *reader, struct span record)
{
    struct track_recording *track = &reader->recording->track;
    if (reader->time.clock == NO_INDEX)
        return reader->time.ns < 0 ? omit(&reader->recording->omissions, OMITTED_NEGATIVE_TIME)
                                   : sorter_add(&track->events, (uint64_t)reader->time.ns, record);
    uint8_t *at = sorter_room(&track->unconverted, sizeof reader->time.clock + record.size);
    if (!at)
        return false;
    memcpy(at, &reader->time.clock, sizeof reader->time.clock);
    at += sizeof reader->time.clock;
    memcpy(at, record.data, record.size);
    sorter_commit(&track->unconverted, (uint64_t)reader->time.ns, at + record.size);
    return true;
}

/* Sets `*track` to NULL unless the uuid is a counter's. */
static bool read_counter(struct event_reader *reader, uint64_t uuid, const struct track **track,
                         double *value)
{
    *track =
        tracks_find(&reader->recording->track.tracks, (struct track_key){uuid, reader->head.trace});
    if (!*track || !(*track)->is_counter) {
        *track = NULL;
        return omit(&reader->recording->omissions, OMITTED_MALFORMED_TRACK_EVENT);
    }
    *value *= (*track)->multiplier;
    return !(*track)->is_incremental || sequence_add_to_counter(reader->sequence, uuid, value);
}

/* The thread's own clocks become a part of the event. Other counters become events of their own. */
static bool read_extra_counters(struct event_reader *reader, uint32_t values_tag,
                                uint32_t uuids_field)
{
    struct numbers values = numbers_of(reader->bytes, values_tag);
    struct numbers uuids = numbers_of(reader->bytes, NUMBER_TAG(uuids_field));
    uint64_t bits, uuid;
    if (!next_number(&values, &bits))
        return true;
    if (!next_number(&uuids, &uuid)) {
        uuids = numbers_of(buffer_span(&reader->sequence->track_defaults), uuids.tag);
        if (!next_number(&uuids, &uuid))
            return true;
    }
    do {
        double value = (values_tag & 7) == PB_WT_VARINT ? (double)(int64_t)bits
                                                        : field_real(FIELD_DOUBLE, bits);
        const struct track *track;
        if (!read_counter(reader, uuid, &track, &value))
            return false;
        int64_t whole = value > 0 && value < (double)INT64_MAX ? (int64_t)value : 0;
        struct event_head head;
        memset(&head, 0, sizeof head);
        head.track_uuid = uuid;
        head.trace = reader->head.trace;
        head.type = timeline_TrackEventType_TYPE_COUNTER;
        head.counter_value = value;
        if (!track)
            continue;
        if (track->counter_type == timeline_CounterType_COUNTER_THREAD_TIME_NS)
            reader->head.thread_ns = whole;
        else if (track->counter_type == timeline_CounterType_COUNTER_THREAD_INSTRUCTION_COUNT)
            reader->head.instructions = whole;
        else if (!add_record(reader, (struct span){(uint8_t *)&head, sizeof head}))
            return false;
    } while (next_number(&values, &bits) && next_number(&uuids, &uuid));
    return true;
}

/* Older writers give times in the event itself, on the monotonic clock. */
static bool read_own_times(struct event_reader *reader, const struct packet_context *context)
{
    struct thread_clocks *clocks = &reader->sequence->clocks;
    clocks->time_us += scalar(reader, FIELD(timestamp_delta_us));
    clocks->thread_time_us += scalar(reader, FIELD(thread_time_delta_us));
    clocks->instructions += scalar(reader, FIELD(thread_instruction_count_delta));
    reader->head.thread_ns = ns_of_us(has(reader, FIELD(thread_time_delta_us))
                                          ? clocks->thread_time_us
                                          : scalar(reader, FIELD(thread_time_absolute_us)));
    reader->head.instructions =
        (int64_t)(has(reader, FIELD(thread_instruction_count_delta))
                      ? clocks->instructions
                      : scalar(reader, FIELD(thread_instruction_count_absolute)));

    uint64_t us = scalar(reader, FIELD(timestamp_absolute_us));
    if (has(reader, FIELD(timestamp_delta_us)))
        us = clocks->time_us;
    else if (us == 0)
        return true;
    bool ok = clocks_read(&reader->recording->clocks, context->scope, CLOCK_ID_MONOTONIC,
                          (uint64_t)ns_of_us(us), &reader->time);
    reader->time.clock = NO_INDEX; /* without a snapshot, that clock is the trace's */
    return ok;
}

static void choose_track(struct event_reader *reader)
{
    const struct sequence *sequence = reader->sequence;
    const timeline_LegacyEvent *legacy = &reader->legacy;
    struct event_head *head = &reader->head;
    struct numbers defaults = numbers_of(buffer_span(&sequence->track_defaults),
                                         NUMBER_TAG(timeline_TrackEventDefaults_track_uuid_tag));
    head->track_uuid = scalar(reader, FIELD(track_uuid));
    if (!has(reader, FIELD(track_uuid)))
        next_number(&defaults, &head->track_uuid);
    head->has_thread = sequence->has_thread;
    head->pid = sequence->pid;
    head->tid = sequence->tid;
    if (head->track_uuid != 0)
        return;
    if (legacy->has_pid_override) {
        head->has_thread = true;
        head->pid = legacy->pid_override;
        head->tid = -1;
    }
    if (legacy->has_tid_override)
        head->tid = legacy->tid_override;
    bool asks_for_global = has(reader, FIELD(track_uuid)) && has(reader, FIELD(type)) &&
                           !legacy->has_pid_override && !legacy->has_tid_override;
    head->is_on_thread_track = head->has_thread && !asks_for_global;
}

static void copy_legacy_fields(const timeline_LegacyEvent *legacy, struct event_head *head)
{
    head->phase = legacy->phase > ' ' && legacy->phase <= '~' ? (uint8_t)legacy->phase : 0;
    head->has_duration = legacy->has_duration_us;
    head->duration_ns = ns_of_us((uint64_t)legacy->duration_us);
    head->thread_duration_ns = ns_of_us((uint64_t)legacy->thread_duration_us);
    head->instruction_delta = legacy->thread_instruction_delta;
    head->instant_scope = (uint8_t)legacy->instant_event_scope;
    head->uses_async_times = legacy->use_async_tts;
    head->binds_to_enclosing = legacy->bind_to_enclosing;
    head->id_kind = legacy->has_unscoped_id ? ID_UNSCOPED
                    : legacy->has_global_id ? ID_GLOBAL
                    : legacy->has_local_id  ? ID_LOCAL
                                            : ID_NONE;
    head->id = legacy->has_unscoped_id ? legacy->unscoped_id
               : legacy->has_global_id ? legacy->global_id
                                       : legacy->local_id;
}

static void append_categories(const struct event_reader *reader, struct buffer *out)
{
    size_t start = out->size;
    struct wire_numbers iids = wire_numbers_of(reader->bytes, FIELD(category_iids));
    for (uint64_t iid; out->size - start < MAX_EVENT_TEXT_BYTES && wire_next_number(&iids, &iid);) {
        struct span name =
            sequence_text(reader->sequence, timeline_InternedData_event_categories_tag, iid);
        buffer_append(out, ",", out->size > start);
        if (name.data)
            buffer_append(out, name.data, name.size);
        else
            buffer_printf(out, "unknown(%llu)", (unsigned long long)iid);
    }
    struct cursor cursor = cursor_over(reader->bytes);
    for (struct span name; cursor_find(&cursor, FIELD(categories), &name);) {
        buffer_append(out, ",", out->size > start);
        buffer_append(out, name.data, name.size);
    }
}

static void append_flows(const struct event_reader *reader, struct buffer *out)
{
    static const struct {
        uint32_t tag;
        enum flow_step step;
    } fields[] = {
        {FIXED64_TAG(FIELD(flow_ids)), FLOW_PASSES},
        {NUMBER_TAG(FIELD(flow_ids_old)), FLOW_PASSES},
        {FIXED64_TAG(FIELD(terminating_flow_ids)), FLOW_ENDS},
        {NUMBER_TAG(FIELD(terminating_flow_ids_old)), FLOW_ENDS},
    };
    timeline_FlowDirection direction = reader->legacy.flow_direction;
    struct flow_link link = {reader->legacy.bind_id,
                             direction == timeline_FlowDirection_FLOW_OUT  ? FLOW_STARTS
                             : direction == timeline_FlowDirection_FLOW_IN ? FLOW_ARRIVES
                                                                           : FLOW_PASSES};
    if (reader->legacy.has_bind_id && direction != timeline_FlowDirection_FLOW_UNSPECIFIED)
        buffer_append(out, &link, sizeof link);
    for (size_t i = 0; reader->has_flows && i < COUNT_OF(fields); i++) {
        struct numbers ids = numbers_of(reader->bytes, fields[i].tag);
        for (link.step = fields[i].step; next_number(&ids, &link.id);)
            buffer_append(out, &link, sizeof link);
    }
}

/* Chrome also names threads and processes by events of the phase 'M'. */
static bool read_name_event(struct event_reader *reader, bool *is_name)
{
    struct recording *recording = reader->recording;
    const struct event_head *head = &reader->head;
    bool is_thread = span_equals(reader->name, span_of_text("thread_name"));
    *is_name = is_thread || span_equals(reader->name, span_of_text("process_name"));
    struct cursor cursor = cursor_over(reader->bytes);
    struct span annotation, name;
    if (!*is_name || !cursor_find(&cursor, FIELD(debug_annotations), &annotation))
        return true;
    cursor = cursor_over(annotation);
    if (!cursor_find(&cursor, timeline_DebugAnnotation_string_value_tag, &name) || name.size == 0)
        return true;
    struct track_owner owner = {OWNER_THREAD, true, head->pid, head->tid};
    if (!head->is_on_thread_track)
        owner = tracks_owner(&recording->track.tracks,
                             (struct track_key){head->track_uuid, head->trace});
    struct thread_fact fact = {FACT_PROCESS, owner.pid, .rank = PROCESS_NAME_FROM_DESCRIPTOR};
    if (is_thread)
        fact = (struct thread_fact){FACT_THREAD, owner.tid, owner.pid,
                                    .rank = THREAD_NAME_FROM_CHROME_TYPE};
    return threads_add_fact(&recording->threads,
                            reader->time.ns < 0 ? 0 : (uint64_t)reader->time.ns, fact, name);
}

static bool build_record(struct event_reader *reader)
{
    struct buffer *out = &reader->recording->track.record;
    out->size = 0;
    buffer_append(out, &reader->head, sizeof reader->head);
    for (enum event_part part = 0; part < PART_COUNT; part++) {
        size_t start = out->size;
        if (part == PART_CATEGORY)
            append_categories(reader, out);
        else if (part == PART_NAME)
            buffer_append(out, reader->name.data, reader->name.size);
        else if (part == PART_ID_SCOPE)
            buffer_append(out, reader->legacy.id_scope.data, reader->legacy.id_scope.size);
        else if (part == PART_FLOWS)
            append_flows(reader, out);
        else if (!event_arguments_append(reader->recording, reader->sequence, reader->bytes, out))
            return false;
        reader->head.sizes[part] = (uint32_t)(out->size - start);
    }
    if (out->failed)
        return false;
    if (out->size > MAX_EVENT_TEXT_BYTES)
        return omit(&reader->recording->omissions, OMITTED_TOO_LARGE);
    memcpy(out->data, &reader->head, sizeof reader->head);
    return add_record(reader, buffer_span(out));
}

bool track_events_read(struct recording *recording, const struct packet_context *context,
                       struct span bytes)
{
    struct event_reader reader;
    memset(&reader, 0, sizeof reader); /* the head's padding goes to a file */
    reader.recording = recording;
    reader.sequence = context->sequence;
    reader.bytes = bytes;
    reader.time = context->time;
    scan(&reader);

    if (!reader.sequence->clocks.is_valid &&
        (has(&reader, FIELD(timestamp_delta_us)) || has(&reader, FIELD(thread_time_delta_us)) ||
         has(&reader, FIELD(thread_instruction_count_delta))))
        return omit(&recording->omissions, OMITTED_WITHOUT_STATE);
    if (!context->has_time && !has(&reader, FIELD(timestamp_delta_us)) &&
        scalar(&reader, FIELD(timestamp_absolute_us)) == 0)
        return omit(&recording->omissions, OMITTED_MALFORMED_TRACK_EVENT);

    struct event_head *head = &reader.head;
    uint64_t type = scalar(&reader, FIELD(type));
    head->type = type <= timeline_TrackEventType_TYPE_STATE ? (uint8_t)type : 0;
    head->trace = reader.sequence->key.trace;
    copy_legacy_fields(&reader.legacy, head);
    choose_track(&reader);
    if (!read_own_times(&reader, context) ||
        !read_extra_counters(&reader, NUMBER_TAG(FIELD(extra_counter_values)),
                             FIELD(extra_counter_track_uuids)) ||
        !read_extra_counters(&reader, FIXED64_TAG(FIELD(extra_double_counter_values)),
                             FIELD(extra_double_counter_track_uuids)))
        return false;

    uint64_t name_iid =
        has(&reader, FIELD(name_iid)) ? scalar(&reader, FIELD(name_iid)) : reader.legacy.name_iid;
    if (name_iid != 0)
        reader.name =
            sequence_text(reader.sequence, timeline_InternedData_event_names_tag, name_iid);
    if (type == timeline_TrackEventType_TYPE_COUNTER) {
        const struct track *track;
        head->counter_value =
            has(&reader, FIELD(counter_value))
                ? (double)(int64_t)scalar(&reader, FIELD(counter_value))
                : field_real(FIELD_DOUBLE, scalar(&reader, FIELD(double_counter_value)));
        if (!read_counter(&reader, head->track_uuid, &track, &head->counter_value))
            return false;
        if (!track)
            return true;
    }
    bool is_name = false;
    return (head->phase != 'M' || read_name_event(&reader, &is_name)) &&
           (is_name || build_record(&reader));
}

struct track_event track_event_of(struct span record)
{
    struct track_event event;
    memcpy(&event.head, record.data, sizeof event.head);
    const uint8_t *at = record.data + sizeof event.head;
    for (size_t i = 0; i < PART_COUNT; at += event.head.sizes[i++])
        event.parts[i] = (struct span){at, event.head.sizes[i]};
    return event;
}

bool track_events_finish(struct recording *recording)
{
    struct sorter *waiting = &recording->track.unconverted;
    struct event_reader reader = {.recording = recording};
    bool ok = sorter_rewind(waiting);
    for (struct sorted_record record; ok && sorter_next(waiting, &record);) {
        reader.time.ns = (int64_t)record.key;
        memcpy(&reader.time.clock, record.bytes.data, sizeof reader.time.clock);
        ok = clocks_convert(&recording->clocks, &reader.time);
        recording->omissions.unconverted_times += reader.time.clock != NO_INDEX;
        reader.time.clock = NO_INDEX;
        ok = ok && add_record(&reader, span_after(record.bytes, sizeof reader.time.clock));
    }
    ok = ok && !waiting->failed;
    sorter_free(waiting);
    return ok;
}
