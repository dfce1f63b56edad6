#include "timeline/ftrace_events.h"

#include "packet_types.pb.h"

enum {
    CLOCK_ID_MONOTONIC_RAW = 5,
    CLONE_THREAD_FLAG = 0x10000,
    HEADER_ROOM = 3 * WIRE_MAX_VARINT_BYTES
};

#define EVENT(name) timeline_FtraceEvent_##name##_tag
#define COLUMN(name) timeline_CompactSched_##name##_tag

struct bundle {
    struct recording *recording;
    const struct packet_context *context;
    uint32_t cpu;
    uint32_t clock_id;  /* 0 if nothing ties its clock to the others */
    uint64_t offset_ns; /* to that clock */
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

/* In the scheduler's events, a thread's name is the field before its id. */
static bool see_names(struct threads *threads, uint64_t ns, struct span bytes, bool is_switch)
{
    _Static_assert(timeline_SchedSwitch_prev_comm_tag == timeline_SchedWakeup_comm_tag &&
                       timeline_SchedSwitch_prev_pid_tag == timeline_SchedWakeup_pid_tag,
                   "one loop reads both");
    struct span names[2] = {{0}};
    int32_t tids[2] = {0};
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(timeline_SchedSwitch_prev_comm_tag))
            names[0] = field.bytes;
        else if (field.tag == NUMBER_TAG(timeline_SchedSwitch_prev_pid_tag))
            tids[0] = (int32_t)field.number;
        else if (field.tag == BYTES_TAG(timeline_SchedSwitch_next_comm_tag))
            names[1] = field.bytes;
        else if (field.tag == NUMBER_TAG(timeline_SchedSwitch_next_pid_tag))
            tids[1] = (int32_t)field.number;
    }
    return threads_see_name(threads, ns, tids[0], names[0]) &&
           (!is_switch || threads_see_name(threads, ns, tids[1], names[1]));
}

/* An atrace mark names a process: "B|1234|name". That is the writer's own only if the mark is on the
 * writer's track. From any other, all that follows is that the process has a main thread. */
static bool see_writer(struct threads *threads, uint64_t ns, int32_t tid, struct span print)
{
    struct cursor cursor = cursor_over(print);
    struct span mark;
    if (!cursor_find(&cursor, timeline_Print_buf_tag, &mark) || mark.size < 3 || mark.data[1] != '|')
        return true;
    int32_t pid = 0;
    for (size_t i = 2; i < mark.size && mark.data[i] != '|' && mark.data[i] != '\n'; i++) {
        if (mark.data[i] < '0' || mark.data[i] > '9' || pid >= INT32_MAX / 10)
            return true;
        pid = pid * 10 + (mark.data[i] - '0');
    }
    bool is_own = mark.data[0] == 'B' || mark.data[0] == 'E' || mark.data[0] == 'I';
    return threads_see_writer(threads, ns, is_own ? tid : pid, pid);
}

static bool see_new_task(struct threads *threads, uint64_t ns, int32_t tid, struct span bytes)
{
    timeline_TaskNewtask task = {0};
    wire_decode(bytes, timeline_TaskNewtask_fields, &task);
    struct thread_fact fact = {task.clone_flags & CLONE_THREAD_FLAG ? FACT_NEW_THREAD
                                                                    : FACT_NEW_PROCESS,
                               task.pid, tid, .rank = THREAD_NAME_FROM_FTRACE};
    return threads_add_fact(threads, ns, fact, task.comm);
}

/* Newer kernels leave the id out: a task can only rename its own. */
static bool see_rename(struct threads *threads, uint64_t ns, int32_t tid, struct span bytes)
{
    timeline_TaskRename task = {0};
    wire_decode(bytes, timeline_TaskRename_fields, &task);
    struct thread_fact fact = {FACT_RENAME, task.has_pid ? task.pid : tid,
                               .rank = THREAD_NAME_FROM_FTRACE};
    return threads_add_fact(threads, ns, fact, task.newcomm);
}

static bool see_end(struct threads *threads, uint64_t ns, struct span bytes)
{
    timeline_SchedProcess task = {0};
    wire_decode(bytes, timeline_SchedProcess_fields, &task);
    return threads_add_fact(threads, ns, (struct thread_fact){.kind = FACT_END, .id = task.pid},
                            (struct span){0});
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
        *bytes = buffer_span(out);
        break;
    }
    return !out->failed;
}

/* Takes what the event says of threads, and completes its message. */
static bool examine(const struct bundle *bundle, uint32_t number, uint64_t ns, int32_t tid,
                    struct span *bytes)
{
    struct threads *threads = &bundle->recording->threads;
    switch (number) {
    case EVENT(sched_switch):
    case EVENT(sched_waking):
        return see_names(threads, ns, *bytes, number == EVENT(sched_switch));
    case EVENT(print):
        return see_writer(threads, ns, tid, *bytes);
    case EVENT(task_newtask):
        return see_new_task(threads, ns, tid, *bytes);
    case EVENT(task_rename):
        return see_rename(threads, ns, tid, *bytes);
    case EVENT(sched_process_free):
        return see_end(threads, ns, *bytes);
    case EVENT(sched_blocked_reason):
        return name_symbol(bundle, timeline_SchedBlockedReason_caller_tag, bytes);
    case EVENT(workqueue_activate_work):
    case EVENT(workqueue_execute_start):
    case EVENT(workqueue_execute_end):
    case EVENT(workqueue_queue_work):
        return name_symbol(bundle, timeline_Workqueue_function_tag, bytes);
    case EVENT(hrtimer_expire_entry):
        return name_symbol(bundle, timeline_Hrtimer_function_tag, bytes);
    case EVENT(funcgraph_entry):
        return name_symbol(bundle, timeline_FuncgraphEntry_func_tag, bytes);
    case EVENT(funcgraph_exit):
        return name_symbol(bundle, timeline_FuncgraphExit_func_tag, bytes);
    case EVENT(mm_shrink_slab_start):
        return name_symbol(bundle, timeline_ShrinkSlabStart_shrink_tag, bytes);
    default:
        return true;
    }
}

static bool read_event(const struct bundle *bundle, struct span bytes)
{
    struct recording *recording = bundle->recording;
    uint64_t reading = 0;
    bool has_time = false;
    uint32_t tid = 0, number = 0;
    struct span message = {0};
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(EVENT(timestamp))) {
            reading = field.number;
            has_time = true;
        } else if (field.tag == NUMBER_TAG(EVENT(pid))) {
            tid = (uint32_t)field.number;
        } else if ((field.tag & 7) == PB_WT_STRING) {
            number = field.tag >> 3;
            message = field.bytes;
        }
    }
    if (!has_time || !message.data || message.size > MAX_FTRACE_EVENT_BYTES)
        return omit(&recording->omissions, OMITTED_MALFORMED_FTRACE);
    int64_t ns;
    if (!convert_time(bundle, reading, &ns))
        return false;
    if (ns < 0)
        return true;
    if (!examine(bundle, number, (uint64_t)ns, (int32_t)tid, &message))
        return false;

    const struct trace_schema *schema = recording->job->schema;
    const struct schema_field *field =
        schema_field(&schema->schema, schema->ftrace_event_type, number);
    uint32_t kind = field && field->type == FIELD_MESSAGE
                        ? KIND_OF_FIRST_FIELD + schema_index_of(&schema->schema, field)
                        : KIND_OF_FIRST_NUMBER + number;
    uint8_t *at = start_record(bundle, kind, tid, message.size);
    if (!at)
        return false;
    memcpy(at, message.data, message.size);
    sorter_commit(&recording->ftrace.events, (uint64_t)ns, at + message.size);
    return true;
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
    for (uint64_t reading = 0, step; wire_next_number(&columns[0], &step);) {
        reading += step;
        struct compact_event event;
        if (!wire_next_number(&columns[1], &event.tid) ||
            !wire_next_number(&columns[2], &event.priority) ||
            !wire_next_number(&columns[3], &event.name) ||
            !wire_next_number(&columns[4], &event.state_or_cpu) || event.name >= names->count) {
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
            cpu = field.number;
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

    struct bundle bundle = {.recording = recording, .context = context, .cpu = (uint32_t)cpu};
    ok = ok && choose_clock(&bundle, ftrace_clock) &&
         (!compact.data || cpu >= MAX_CPUS || read_compact(&bundle, compact));
    cursor = cursor_over(bytes);
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(timeline_FtraceEventBundle_event_tag))
            ok = cpu < MAX_CPUS ? read_event(&bundle, field.bytes)
                                : omit(&recording->omissions, OMITTED_MALFORMED_FTRACE);
    }
    return ok;
}
