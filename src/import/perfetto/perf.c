#include "import/perfetto/perf.h"

#include <inttypes.h>

#include "base/text.h"
#include "import/perfetto/importer.h"

enum {
    SKIPPED_AT_READ = 1,
    SKIPPED_AT_UNWIND = 2,
    SKIPPED_AT_ENQUEUE = 3,
    UNWIND_ERROR_NONE = 1,
    STOPPED_BY_GUARDRAIL = 1,
};

enum {
    COUNTER_CPU_CLOCK = 1,
    COUNTER_TASK_CLOCK = 3,
    COUNTER_CPU_CYCLES = 10,
    COUNTER_REFERENCE_CYCLES = 19,
};

/* What either kind of packet says of a sample. */
struct sample {
    bool has_pid;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu;
    bool has_callstack_iid;
    uint64_t callstack_iid;
    struct span inline_callstack;
    uint64_t skip_reason;
    bool has_unwind_error;
};

/* Names the event as perf(1) does, and says whether its samples stand for CPU time. */
static bool describe_event(const Timebase *timebase, struct buffer *name)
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
    if (timebase->has_tracepoint || timebase->raw_event.data) {
        struct span given = timebase->has_tracepoint ? timebase->tracepoint.name : timebase->name;
        text_append_repaired(name, given.size > 0 ? given : span_of_text("a raw event"));
        return false;
    }
    /* traced_perf samples the CPU clock unless it is told otherwise. */
    uint64_t counter = timebase->counter ? timebase->counter : COUNTER_CPU_CLOCK;
    if (counter < COUNT_OF(counters))
        buffer_append_text(name, counters[counter]);
    else
        buffer_printf(name, "counter %" PRIu64, counter);
    return counter == COUNTER_CPU_CLOCK || counter == COUNTER_TASK_CLOCK ||
           counter == COUNTER_CPU_CYCLES || counter == COUNTER_REFERENCE_CYCLES;
}

bool perf_add_event(struct importer *importer, const Timebase *timebase, uint32_t *event)
{
    struct buffer name = {0};
    struct event_key key = {.period = timebase->period,
                            .frequency = timebase->frequency,
                            .flags = describe_event(timebase, &name) ? EVENT_IS_CPU_TIME : 0};
    bool ok = !name.failed && recorder_string(importer->recorder, buffer_span(&name), &key.name) &&
              recorder_event(importer->recorder, &key, event);
    buffer_free(&name);
    return ok;
}

/* False for a message that is only a health record, or is malformed. */
static bool read_perf_sample(struct importer *importer, struct span message, int64_t time_ns,
                             struct sample *sample)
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
        return false;
    sample->has_pid = true;
    if (records_lost == 0 && !producer_event.data)
        return true;

    struct perf_health *health = &importer->health.perf;
    health->kernel_records_lost = saturating_sum(health->kernel_records_lost, records_lost);
    ProducerEvent event = {0};
    if (importer_decode(importer, producer_event, ProducerEvent_fields, &event) &&
        event.source_stop_reason == STOPPED_BY_GUARDRAIL) {
        health->hit_guardrail = true;
        health->guardrail_ns = time_ns;
    }
    return false;
}

/* The sample is left with no pid if its thread's process is not known. */
static bool read_stack_sample(struct importer *importer, const struct epoch *epoch,
                              const StackSample *message, struct sample *sample)
{
    TaskContext task = message->task_context;
    if (!message->has_task_context)
        wire_decode(definitions_task(importer, &epoch->definitions, message->task_context_iid),
                    TaskContext_fields, &task);
    *sample = (struct sample){
        .tid = (uint32_t)task.tid,
        .has_callstack_iid = message->has_callstack_iid,
        .callstack_iid = message->callstack_iid,
        .inline_callstack = message->callstack,
    };
    if (!task.has_tid)
        return true;
    struct task_key tid = {epoch->machine, sample->tid};
    if (task.has_pid && !processes_set_thread_pid(importer, tid, (uint32_t)task.pid))
        return false;
    sample->pid = processes_thread_pid(importer, tid);
    sample->has_pid = sample->pid != NO_INDEX;
    return true;
}

static bool add_inline_callstack(struct importer *importer, struct span message,
                                 uint32_t *callstack)
{
    struct frame_key key = {0};
    if (!recorder_placeholder_mapping(importer->recorder, span_of_text("stack_sample_inline"),
                                      &key.mapping))
        return false;
    importer->frame_ids.count = 0;
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, InlineCallstack_frames_tag, &bytes);) {
        InlineFrame frame = {0};
        if (!importer_decode(importer, bytes, InlineFrame_fields, &frame))
            return true;
        key.line = (uint32_t)frame.line_number;
        uint32_t id;
        if (!recorder_string(importer->recorder, frame.function_name, &key.name) ||
            !recorder_string(importer->recorder, frame.source_file, &key.source_path) ||
            !recorder_frame(importer->recorder, &key, &id) ||
            !array_append(&importer->frame_ids, id))
            return false;
    }
    return !importer_was_whole(importer, &cursor) || importer_callstack(importer, callstack);
}

static bool store_sample(struct importer *importer, struct epoch *epoch,
                         const struct sample *sample, int64_t time_ns, uint32_t callstack)
{
    struct perf_health *health = &importer->health.perf;
    health->samples++;
    health->skipped +=
        sample->skip_reason == SKIPPED_AT_READ || sample->skip_reason == SKIPPED_AT_UNWIND;
    health->lost_in_queue += sample->skip_reason == SKIPPED_AT_ENQUEUE;
    health->unwind_errors += sample->has_unwind_error;
    if (callstack == NO_INDEX || !sample->has_pid) {
        health->unresolved += sample->has_callstack_iid || sample->inline_callstack.data;
        return true;
    }
    health->used++;
    if (epoch->defaults.perf_event == NO_INDEX &&
        !recorder_event(importer->recorder, &(struct event_key){.flags = EVENT_IS_CPU_TIME},
                        &epoch->defaults.perf_event))
        return false;
    uint32_t thread;
    if (!processes_find_thread(importer, (struct task_key){epoch->machine, sample->pid},
                               sample->tid, &thread))
        return false;
    struct perf_sample record = {time_ns,     callstack, thread, epoch->defaults.perf_event,
                                 sample->cpu, 1,         1};
    return recorder_sample(importer->recorder, &record);
}

/* Until the epoch ends, `is_ready` is given, and is cleared for a sample that must wait. */
static bool add_sample(struct importer *importer, struct epoch *epoch, uint32_t payload_field,
                       struct span payload, int64_t time_ns, bool *is_ready)
{
    struct sample sample = {0};
    if (payload_field == TracePacket_perf_sample_tag) {
        if (!read_perf_sample(importer, payload, time_ns, &sample))
            return true;
    } else {
        StackSample message = {0};
        if (!importer_decode(importer, payload, StackSample_fields, &message))
            return true;
        if (!read_stack_sample(importer, epoch, &message, &sample))
            return false;
    }

    uint32_t callstack = NO_INDEX;
    if (sample.has_callstack_iid)
        callstack = definitions_callstack(&epoch->definitions, sample.callstack_iid);
    bool lacks_callstack = sample.has_callstack_iid && callstack == NO_INDEX;
    if (is_ready && (lacks_callstack || !sample.has_pid)) {
        epoch->awaits_thread |= !sample.has_pid;
        *is_ready = false;
        return true;
    }
    if (lacks_callstack && !definitions_final_callstack(importer, &epoch->definitions,
                                                        sample.callstack_iid, &callstack))
        return false;
    if (!sample.has_callstack_iid && sample.inline_callstack.data &&
        !add_inline_callstack(importer, sample.inline_callstack, &callstack))
        return false;
    return store_sample(importer, epoch, &sample, time_ns, callstack);
}

bool perf_add_packet(struct importer *importer, struct epoch *epoch, const struct packet *packet,
                     const struct moment *time)
{
    bool is_ready = time->clock == NO_INDEX;
    if (is_ready &&
        !add_sample(importer, epoch, packet->payload_field, packet->payload, time->ns, &is_ready))
        return false;
    return is_ready || sequences_defer(importer, epoch, packet, *time);
}

bool perf_add_deferred(struct importer *importer, struct epoch *epoch,
                       const struct deferred_packet *packet)
{
    return add_sample(importer, epoch, packet->payload_field, packet->payload, packet->time_ns,
                      NULL);
}
