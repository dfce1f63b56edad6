#include "import/perfetto/perf.h"

#include "import/perfetto/counter_weights.h"
#include "import/perfetto/importer.h"

enum {
    SKIPPED_AT_READ = 1,
    SKIPPED_AT_UNWIND = 2,
    SKIPPED_AT_ENQUEUE = 3,
    UNWIND_ERROR_NONE = 1,
    STOPPED_BY_GUARDRAIL = 1,
    CHROME_CLOCK_ID = 3, /* MONOTONIC */
};

/* What any kind of packet says of a sample. */
struct sample {
    bool is_usable;        /* false for a message that is only a health record, or is malformed */
    bool lacks_definition; /* of its task or its counter */
    bool lacks_pid;        /* it has a tid, whose process the trace has not named */
    bool has_callstack_iid;
    bool has_unwind_error;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu;
    uint32_t event;
    int64_t weight; /* or WEIGHT_FROM_COUNTER */
    uint64_t counter_value;
    uint64_t callstack_iid;
    struct span inline_callstack;
    uint64_t skip_reason;
};

/* One of the samples of a StreamingProfilePacket, which is deferred in this form. */
struct stream_sample {
    uint64_t callstack_iid;
    uint32_t pid;
    uint32_t tid;
};

static void add_health_record(struct importer *importer, uint64_t records_lost,
                              struct span producer_event, int64_t time_ns)
{
    struct perf_health *health = &importer->health.perf;
    health->kernel_records_lost = saturating_sum(health->kernel_records_lost, records_lost);
    ProducerEvent event = {0};
    if (importer_decode(importer, producer_event, ProducerEvent_fields, &event) &&
        event.source_stop_reason == STOPPED_BY_GUARDRAIL) {
        health->hit_guardrail = true;
        health->guardrail_ns = time_ns;
    }
}

static bool read_perf_sample(struct importer *importer, struct epoch *epoch, struct span message,
                             int64_t time_ns, struct sample *sample)
{
    uint64_t records_lost = 0;
    struct span producer_event = {0};
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        switch (field.tag) {
        case NUMBER_TAG(PerfSample_cpu_tag):
            sample->cpu = (uint32_t)field.number;
            break;
        case NUMBER_TAG(PerfSample_pid_tag):
            sample->pid = (uint32_t)field.number;
            break;
        case NUMBER_TAG(PerfSample_tid_tag):
            sample->tid = (uint32_t)field.number;
            break;
        case NUMBER_TAG(PerfSample_callstack_iid_tag):
            sample->has_callstack_iid = true;
            sample->callstack_iid = field.number;
            break;
        case NUMBER_TAG(PerfSample_timebase_count_tag):
            sample->counter_value = field.number;
            break;
        case NUMBER_TAG(PerfSample_unwind_error_tag):
            sample->has_unwind_error = field.number != UNWIND_ERROR_NONE;
            break;
        case NUMBER_TAG(PerfSample_sample_skipped_reason_tag):
            sample->skip_reason = field.number;
            break;
        case NUMBER_TAG(PerfSample_kernel_records_lost_tag):
            records_lost = field.number;
            break;
        case BYTES_TAG(PerfSample_producer_event_tag):
            producer_event = field.bytes;
            break;
        default:
            break;
        }
    }
    if (!importer_was_whole(importer, &cursor))
        return true;
    if (records_lost > 0 || producer_event.data) {
        add_health_record(importer, records_lost, producer_event, time_ns);
        return true;
    }
    sample->is_usable = true;
    sample->event = epoch->defaults.samples.event;
    sample->weight = epoch->defaults.samples.weight;
    return true;
}

/* A part of a StackSample is inline or interned. Absent if it is neither, or is not defined. */
static struct span part_of(const struct importer *importer, const struct epoch *epoch,
                           enum definition_kind kind, struct span inline_part, uint64_t iid)
{
    return inline_part.data || iid == 0
               ? inline_part
               : definitions_message(importer, &epoch->definitions, kind, iid);
}

static bool read_task(struct importer *importer, const struct epoch *epoch,
                      const StackSample *message, struct sample *sample)
{
    struct span bytes =
        part_of(importer, epoch, DEFINED_TASK, message->task_context, message->task_context_iid);
    TaskContext task = {0};
    sample->lacks_definition |= !bytes.data && message->task_context_iid != 0;
    sample->is_usable &= importer_decode(importer, bytes, TaskContext_fields, &task);
    sample->pid = (uint32_t)task.pid;
    sample->tid = (uint32_t)task.tid;
    if (!task.has_tid)
        return true;
    struct task_key tid = {epoch->machine, sample->tid};
    if (task.has_pid)
        return task_history_set_pid(&importer->tasks, tid, sample->pid);
    sample->lacks_pid = !task_history_find_pid(&importer->tasks, tid, &sample->pid);
    return true;
}

static bool read_weight(struct importer *importer, struct epoch *epoch, const StackSample *message,
                        struct sample *sample)
{
    struct sample_defaults *defaults = &epoch->defaults.samples;
    struct span bytes = part_of(importer, epoch, DEFINED_COUNTER, message->primary_descriptor,
                                message->primary_descriptor_iid);
    sample->lacks_definition |= !bytes.data && message->primary_descriptor_iid != 0;
    if (!bytes.data && defaults->counter != EMPTY_STRING)
        bytes = string_pool_span(&importer->recorder->strings, defaults->counter);
    SampleCounter counter = {0};
    sample->is_usable &= importer_decode(importer, bytes, SampleCounter_fields, &counter);
    if (!sample->is_usable || sample->lacks_definition)
        return true;

    if (!events_find_counter(importer->recorder, defaults, bytes.data ? &counter : NULL,
                             message->has_primary_weight, &sample->event))
        return false;
    sample->weight =
        sample->event == defaults->event && defaults->weight > 0 ? defaults->weight : 1;
    if (message->has_primary_weight &&
        __builtin_mul_overflow(message->primary_weight,
                               counter.unit_multiplier ? counter.unit_multiplier : 1,
                               &sample->weight)) {
        importer_count_malformed(importer);
        sample->is_usable = false;
    }
    return true;
}

static bool read_stack_sample(struct importer *importer, struct epoch *epoch, struct span payload,
                              struct sample *sample)
{
    StackSample message = {0};
    if (!importer_decode(importer, payload, StackSample_fields, &message))
        return true;
    ExecutionContext execution = {0};
    wire_decode(part_of(importer, epoch, DEFINED_EXECUTION, message.execution_context,
                        message.execution_context_iid),
                ExecutionContext_fields, &execution);
    *sample = (struct sample){
        .is_usable = true,
        .has_callstack_iid = message.has_callstack_iid,
        .has_unwind_error = message.unwind_error.size > 0 || message.unwind_error_iid != 0,
        .cpu = execution.has_cpu ? (uint32_t)execution.cpu : NO_INDEX,
        .callstack_iid = message.callstack_iid,
        .inline_callstack = message.callstack,
    };
    return read_task(importer, epoch, &message, sample) &&
           read_weight(importer, epoch, &message, sample);
}

static bool read_stream_sample(struct importer *importer, struct span payload,
                               struct sample *sample)
{
    struct stream_sample given;
    memcpy(&given, payload.data, sizeof given);
    *sample = (struct sample){.is_usable = true,
                              .has_callstack_iid = true,
                              .pid = given.pid,
                              .tid = given.tid,
                              .cpu = NO_INDEX,
                              .weight = 1,
                              .callstack_iid = given.callstack_iid};
    return events_find_wall_clock(importer->recorder, &sample->event);
}

static bool add_inline_callstack(struct importer *importer, struct span message,
                                 uint32_t *callstack)
{
    struct recorder *recorder = importer->recorder;
    struct frame_key key = {0};
    if (!recorder_placeholder_mapping(recorder, span_of_text("stack_sample_inline"), &key.mapping))
        return false;
    importer->frame_ids.count = 0;
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, InlineCallstack_frames_tag, &bytes);) {
        InlineFrame frame = {0};
        if (!importer_decode(importer, bytes, InlineFrame_fields, &frame))
            return true;
        key.line = (uint32_t)frame.line_number;
        uint32_t id;
        if (!recorder_string(recorder, frame.function_name, &key.name) ||
            !recorder_string(recorder, frame.source_file, &key.source_path) ||
            !recorder_frame(recorder, &key, &id) || !array_append(&importer->frame_ids, id))
            return false;
    }
    if (!importer_was_whole(importer, &cursor))
        return true;
    *callstack = EMPTY_CALLSTACK;
    return importer_callstack(importer, callstack);
}

/* Returns whether the sample can be recorded. */
static bool count_sample(struct perf_health *health, const struct sample *sample,
                         uint32_t callstack)
{
    health->samples++;
    health->skipped +=
        sample->skip_reason == SKIPPED_AT_READ || sample->skip_reason == SKIPPED_AT_UNWIND;
    health->lost_in_queue += sample->skip_reason == SKIPPED_AT_ENQUEUE;
    health->unwind_errors += sample->has_unwind_error;
    if (callstack == EMPTY_CALLSTACK) {
        health->empty++;
        return false;
    }
    if (callstack == NO_INDEX || sample->lacks_definition) {
        health->unresolved += sample->has_callstack_iid || sample->inline_callstack.data;
        return false;
    }
    health->used++;
    return true;
}

static bool record_sample(struct importer *importer, struct epoch *epoch,
                          const struct sample *sample, int64_t time_ns, uint32_t callstack)
{
    struct perf_sample record = {time_ns,     NO_INDEX, NO_INDEX,      sample->event,
                                 sample->cpu, 1,        sample->weight};
    if (count_sample(&importer->health.perf, sample, callstack)) {
        record.callstack = callstack;
        if ((record.event == NO_INDEX &&
             !events_find_default(importer->recorder, &epoch->defaults.samples, &record.event)) ||
            !processes_find_thread(importer, (struct task_key){epoch->machine, sample->pid},
                                   sample->tid, time_ns, &record.thread))
            return false;
    }
    if (sample->weight == WEIGHT_FROM_COUNTER && sample->counter_value > 0)
        return counter_weights_add(
            importer,
            &(struct counter_reading){record, sample->counter_value, epoch->sequence_serial});
    if (sample->weight == WEIGHT_FROM_COUNTER)
        record.weight = 1; /* the least that it can stand for */
    return record.callstack == NO_INDEX || recorder_sample(importer->recorder, &record);
}

/* Until the epoch ends, `is_ready` is given, and is cleared for a sample that must wait. */
static bool add_sample(struct importer *importer, struct epoch *epoch, uint32_t payload_field,
                       struct span payload, int64_t time_ns, bool *is_ready)
{
    struct sample sample = {0};
    if (!(payload_field == TracePacket_perf_sample_tag
              ? read_perf_sample(importer, epoch, payload, time_ns, &sample)
          : payload_field == TracePacket_stack_sample_tag
              ? read_stack_sample(importer, epoch, payload, &sample)
              : read_stream_sample(importer, payload, &sample)))
        return false;
    if (!sample.is_usable)
        return true;

    uint32_t callstack = NO_INDEX;
    if (sample.has_callstack_iid)
        callstack = definitions_callstack(&epoch->definitions, sample.callstack_iid);
    bool lacks_callstack = sample.has_callstack_iid && callstack == NO_INDEX;
    if (is_ready && (lacks_callstack || sample.lacks_pid || sample.lacks_definition)) {
        epoch->awaits_thread |= sample.lacks_pid;
        *is_ready = false;
        return true;
    }
    if (lacks_callstack && !definitions_final_callstack(importer, &epoch->definitions,
                                                        sample.callstack_iid, &callstack))
        return false;
    if (!sample.has_callstack_iid && sample.inline_callstack.data &&
        !add_inline_callstack(importer, sample.inline_callstack, &callstack))
        return false;
    return record_sample(importer, epoch, &sample, time_ns, callstack);
}

static bool add_or_defer(struct importer *importer, struct epoch *epoch, uint32_t payload_field,
                         struct span payload, struct moment time)
{
    bool is_ready = time.clock == NO_INDEX;
    if (is_ready && !add_sample(importer, epoch, payload_field, payload, time.ns, &is_ready))
        return false;
    return is_ready || epoch_defer(importer, epoch, payload_field, payload, time);
}

bool perf_add_packet(struct importer *importer, struct epoch *epoch, const struct packet *packet,
                     const struct moment *time)
{
    return add_or_defer(importer, epoch, packet->payload_field, packet->payload, *time);
}

static bool add_stream_sample(struct importer *importer, struct epoch *epoch,
                              const struct sample_stream *stream, uint64_t callstack_iid)
{
    struct moment time = {-1, NO_INDEX};
    if (stream->time_us <= INT64_MAX / 1000 &&
        !clocks_read(&importer->clocks, (struct clock_scope){epoch->machine, 0}, CHROME_CLOCK_ID,
                     stream->time_us * 1000, &time))
        return false;
    if (time.ns < 0) {
        importer->health.untimed_packets++;
        return true;
    }
    /* With no snapshot that helps, the time stands as it is. */
    time.clock = NO_INDEX;
    struct stream_sample sample = {callstack_iid, stream->pid, stream->tid};
    return add_or_defer(importer, epoch, TracePacket_streaming_profile_packet_tag,
                        (struct span){(const uint8_t *)&sample, sizeof sample}, time);
}

bool perf_add_stream_packet(struct importer *importer, struct epoch *epoch,
                            struct sample_stream *stream, struct span message, bool is_repeat)
{
    struct wire_numbers iids = wire_numbers_of(message, StreamingProfilePacket_callstack_iid_tag);
    struct wire_numbers deltas =
        wire_numbers_of(message, StreamingProfilePacket_timestamp_delta_us_tag);
    uint64_t iid, delta_us;
    while (wire_next_number(&deltas, &delta_us)) {
        stream->time_us += delta_us; /* a negative one wraps around */
        if (wire_next_number(&iids, &iid) && !is_repeat &&
            !add_stream_sample(importer, epoch, stream, iid))
            return false;
    }
    if (importer_was_whole(importer, &deltas.message) && wire_next_number(&iids, &iid))
        importer_count_malformed(importer);
    return true;
}

bool perf_add_deferred(struct importer *importer, struct epoch *epoch,
                       const struct deferred_packet *packet)
{
    return add_sample(importer, epoch, packet->payload_field, packet->payload, packet->time_ns,
                      NULL);
}
