#include "import/perfetto/ftrace.h"

#include "import/perfetto/importer.h"

enum {
    CLONE_THREAD_FLAG = 0x10000
};

/* What is malformed in a bundle is passed over in silence: no sample is lost with it. */
struct bundle {
    struct importer *importer;
    uint32_t machine;
    int64_t time_ns; /* of the event being read */
};

void ftrace_free(struct ftrace *ftrace)
{
    free(ftrace->interned_names.items);
}

static bool asks_for_new_tasks(struct span ftrace_config)
{
    struct cursor cursor = cursor_over(ftrace_config);
    for (struct span name; cursor_find(&cursor, FtraceConfig_ftrace_events_tag, &name);) {
        if (span_equals(name, span_of_text("task/task_newtask")) ||
            span_equals(name, span_of_text("task_newtask")))
            return true;
    }
    return false;
}

void ftrace_note_config(struct ftrace *ftrace, struct span config)
{
    bool has_heaps = false, has_process_trees = false, has_new_tasks = false;
    struct cursor cursor = cursor_over(config);
    for (struct span bytes; cursor_find(&cursor, TraceConfig_data_sources_tag, &bytes);) {
        DataSource source = {0};
        if (!wire_decode(bytes, DataSource_fields, &source))
            continue;
        struct span name = source.config.name;
        ftrace->is_needed |= span_starts_with(name, "linux.perf");
        has_heaps |= span_starts_with(name, "android.heapprofd") ||
                     span_starts_with(name, "android.java_hprof");
        has_process_trees |= span_starts_with(name, "linux.process_stats");
        has_new_tasks |= asks_for_new_tasks(source.config.ftrace_config);
    }
    ftrace->is_needed |= has_heaps && (has_new_tasks || !has_process_trees);
}

static bool add_name(const struct bundle *bundle, uint64_t tid, struct span name)
{
    struct importer *importer = bundle->importer;
    struct task_key task = {bundle->machine, (uint32_t)tid};
    /* Each CPU's idle task has tid 0, under a name of its own. */
    if (task.id == 0 || name.size == 0)
        return true;
    struct recent_name *recent = &importer->ftrace.recent_names[task.id % RECENT_NAMES];
    if (recent->task.id == task.id && recent->task.machine == task.machine &&
        span_equals(recent->name, name)) {
        task_history_repeat_fact(&importer->tasks, recent->fact, bundle->time_ns);
        return true;
    }
    uint32_t string, fact;
    if (!recorder_string(importer->recorder, name, &string) ||
        !task_history_add_fact(&importer->tasks, task, FACT_KERNEL_NAME, string, bundle->time_ns,
                               &fact))
        return false;
    *recent =
        (struct recent_name){task, string_pool_span(&importer->recorder->strings, string), fact};
    return true;
}

/* The fields of one of ftrace's events, by number. */
struct event_fields {
    uint64_t numbers[SchedSwitch_next_pid_tag + 1];
    struct span texts[SchedSwitch_next_pid_tag + 1];
};

static bool read_fields(struct span message, struct event_fields *fields)
{
    *fields = (struct event_fields){0};
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag >> 3 < COUNT_OF(fields->numbers)) {
            fields->numbers[field.tag >> 3] = field.number;
            fields->texts[field.tag >> 3] = field.bytes;
        }
    }
    return cursor_at_end(&cursor);
}

static bool add_start_or_end(const struct bundle *bundle, uint64_t tid, bool is_start)
{
    struct importer *importer = bundle->importer;
    struct task_key task = {bundle->machine, (uint32_t)tid};
    struct moment time;
    if (!clocks_read(&importer->clocks, (struct clock_scope){bundle->machine, 0}, CLOCK_ID_BOOTTIME,
                     (uint64_t)bundle->time_ns, &time))
        return false;
    importer->ftrace.recent_names[task.id % RECENT_NAMES] = (struct recent_name){0};
    if (task.id == 0 || time.ns < 0)
        return true;
    return is_start ? task_history_add_start(&importer->tasks, task, time.ns)
                    : task_history_add_end(&importer->tasks, task, time.ns);
}

static bool add_new_task(const struct bundle *bundle, uint64_t creator,
                         const struct event_fields *fields)
{
    struct task_history *tasks = &bundle->importer->tasks;
    uint32_t tid = (uint32_t)fields->numbers[TaskNewtask_pid_tag], pid = tid;
    bool has_pid =
        !(fields->numbers[TaskNewtask_clone_flags_tag] & CLONE_THREAD_FLAG) ||
        task_history_find_pid(tasks, (struct task_key){bundle->machine, (uint32_t)creator}, &pid);
    return add_start_or_end(bundle, tid, true) &&
           (!has_pid ||
            task_history_set_pid(tasks, (struct task_key){bundle->machine, tid}, pid)) &&
           add_name(bundle, tid, fields->texts[TaskNewtask_comm_tag]);
}

/* `tid` is the thread that was running. */
static bool add_payload(const struct bundle *bundle, uint64_t tid, const struct wire_field *payload)
{
    struct event_fields fields;
    const uint64_t *numbers = fields.numbers;
    const struct span *texts = fields.texts;
    switch (payload->tag) {
    case BYTES_TAG(FtraceEvent_sched_switch_tag):
        return !read_fields(payload->bytes, &fields) ||
               (add_name(bundle, numbers[SchedSwitch_prev_pid_tag],
                         texts[SchedSwitch_prev_comm_tag]) &&
                add_name(bundle, numbers[SchedSwitch_next_pid_tag],
                         texts[SchedSwitch_next_comm_tag]));
    case BYTES_TAG(FtraceEvent_sched_wakeup_tag):
    case BYTES_TAG(FtraceEvent_sched_waking_tag):
    case BYTES_TAG(FtraceEvent_sched_process_exit_tag):
        return !read_fields(payload->bytes, &fields) ||
               add_name(bundle, numbers[SchedTask_pid_tag], texts[SchedTask_comm_tag]);
    case BYTES_TAG(FtraceEvent_task_rename_tag):
        /* Newer kernels leave out the pid, since a task nearly always renames itself. */
        return !read_fields(payload->bytes, &fields) ||
               add_name(bundle, numbers[TaskRename_pid_tag] ? numbers[TaskRename_pid_tag] : tid,
                        texts[TaskRename_newcomm_tag]);
    case BYTES_TAG(FtraceEvent_task_newtask_tag):
        return !read_fields(payload->bytes, &fields) || add_new_task(bundle, tid, &fields);
    case BYTES_TAG(FtraceEvent_sched_process_free_tag):
        return !read_fields(payload->bytes, &fields) ||
               add_start_or_end(bundle, numbers[SchedTask_pid_tag], false);
    default:
        return true;
    }
}

static bool add_event(struct bundle *bundle, struct span message)
{
    uint64_t time_ns = 0, tid = 0;
    struct wire_field payload = {0};
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(FtraceEvent_timestamp_tag))
            time_ns = field.number;
        else if (field.tag == NUMBER_TAG(FtraceEvent_pid_tag))
            tid = field.number;
        else if (field.bytes.data)
            payload = field;
    }
    bundle->time_ns = (int64_t)time_ns;
    return !cursor_at_end(&cursor) || bundle->time_ns < 0 || add_payload(bundle, tid, &payload);
}

/* One kind of compact event, as a column for each field. */
static bool add_columns(struct bundle *bundle, struct span message, uint32_t time_field,
                        uint32_t tid_field, uint32_t name_field)
{
    const struct ftrace *ftrace = &bundle->importer->ftrace;
    struct wire_numbers deltas = wire_numbers_of(message, time_field),
                        tids = wire_numbers_of(message, tid_field),
                        names = wire_numbers_of(message, name_field);
    uint64_t time_ns = 0;
    for (uint64_t delta, tid, name; wire_next_number(&deltas, &delta) &&
                                    wire_next_number(&tids, &tid) &&
                                    wire_next_number(&names, &name);) {
        time_ns += delta;
        bundle->time_ns = (int64_t)time_ns;
        if (name < ftrace->interned_names.count && bundle->time_ns >= 0 &&
            !add_name(bundle, tid, ftrace->interned_names.items[name]))
            return false;
    }
    return true;
}

static bool add_compact_events(struct bundle *bundle, struct span message)
{
    struct ftrace *ftrace = &bundle->importer->ftrace;
    ftrace->interned_names.count = 0;
    struct cursor cursor = cursor_over(message);
    for (struct span name; cursor_find(&cursor, CompactSched_intern_table_tag, &name);) {
        if (!array_append(&ftrace->interned_names, name))
            return false;
    }
    return add_columns(bundle, message, CompactSched_switch_timestamp_tag,
                       CompactSched_switch_next_pid_tag, CompactSched_switch_next_comm_index_tag) &&
           add_columns(bundle, message, CompactSched_waking_timestamp_tag,
                       CompactSched_waking_pid_tag, CompactSched_waking_comm_index_tag);
}

bool ftrace_add_bundle(struct importer *importer, const struct packet *packet)
{
    struct bundle bundle = {.importer = importer, .machine = packet->machine_id};
    importer->ftrace.bytes_read += packet->payload.size;
    struct cursor cursor = cursor_over(packet->payload);
    bool ok = true;
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(FtraceEventBundle_event_tag))
            ok = add_event(&bundle, field.bytes);
        else if (field.tag == BYTES_TAG(FtraceEventBundle_compact_sched_tag))
            ok = add_compact_events(&bundle, field.bytes);
    }
    return ok;
}
