#include "timeline/systrace.h"

#include "ftrace.pb.h"
#include "timeline/ftrace_lines.h"
#include "timeline/pipeline.h"

/* Readers know the format by these lines. The counts are traceconv's, which never change. */
static const char *const header_lines[] = {
    "# tracer: nop",
    "#",
    "# entries-in-buffer/entries-written: 30624/30624   #P:4",
    "#",
    "#                                      _-----=> irqs-off",
    "#                                     / _----=> need-resched",
    "#                                    | / _---=> hardirq/softirq",
    "#                                    || / _--=> preempt-depth",
    "#                                    ||| /     delay",
    "#           TASK-PID    TGID   CPU#  ||||    TIMESTAMP  FUNCTION",
    "#              | |        |      |   ||||       |         |",
};

struct running_thread {
    bool is_known;
    int32_t tid;
    int32_t priority;
};

struct systrace {
    struct recording *recording;
    struct line_printer printer;
    struct omissions *omissions;
    struct running_thread *running; /* on each CPU; a compact event does not name its thread */
    bool failed;
};

static bool identify_late(struct systrace *systrace, struct line_header *line)
{
    const struct trace_schema *schema = systrace->recording->job->schema;
    uint32_t number = line->kind - KIND_OF_FIRST_NUMBER;
    const struct schema_field *field =
        schema_field(&schema->schema, schema->ftrace_event_type, number);
    if (field && field->type == FIELD_MESSAGE) {
        line->kind = KIND_OF_FIRST_FIELD + schema_index_of(&schema->schema, field);
        return true;
    }
    systrace->failed |= !omit_unknown(systrace->omissions, UNKNOWN_FTRACE_EVENT, number);
    return false;
}

static void follow_full_event(const struct recording *recording, uint32_t kind, struct span bytes,
                              struct running_thread *running)
{
    const struct schema *schema = &recording->job->schema->schema;
    if (schema->fields.items[kind - KIND_OF_FIRST_FIELD].number !=
        timeline_FtraceEvent_sched_switch_tag)
        return;
    timeline_SchedSwitch event = {0};
    if (wire_decode(bytes, timeline_SchedSwitch_fields, &event))
        *running = (struct running_thread){true, event.next_pid, event.next_prio};
}

/* False if the line cannot be completed. */
static bool follow_cpu(struct systrace *systrace, struct line_header *line, struct span bytes)
{
    const struct recording *recording = systrace->recording;
    struct running_thread *running = &systrace->running[line->cpu];
    if (line->kind == KIND_REPEAT) {
        const struct repeat *repeat = &recording->ftrace.repeats.list.items[line->repeat];
        follow_full_event(recording, repeat->kind, repeat_message(repeat), running);
        return true;
    }
    if (line->kind >= KIND_OF_FIRST_FIELD) {
        follow_full_event(recording, line->kind, bytes, running);
        return true;
    }
    bool is_known = running->is_known;
    line->tid = running->tid;
    line->priority = running->priority;
    if (line->kind == KIND_COMPACT_SWITCH) {
        struct compact_event next = compact_event_of(bytes);
        *running = (struct running_thread){true, (int32_t)next.tid, (int32_t)next.priority};
    }
    return is_known || !omit(systrace->omissions, OMITTED_BEFORE_FIRST_SWITCH);
}

static inline void read_record(struct sorted_record record, struct line_header *line,
                               struct span *bytes)
{
    if (record.bytes.data[0] == KIND_REPEAT) {
        struct repeat_record read;
        memcpy(&read, record.bytes.data, sizeof read);
        *line = (struct line_header){record.key, KIND_REPEAT, read.cpu, .repeat = read.index};
        *bytes = record.bytes;
        return;
    }
    uint64_t kind = 0, cpu = 0, tid = 0;
    struct cursor cursor = cursor_over(record.bytes);
    cursor_varint(&cursor, &kind);
    cursor_varint(&cursor, &cpu);
    cursor_varint(&cursor, &tid);
    *bytes = (struct span){cursor.at, cursor_left(&cursor)};
    *line = (struct line_header){record.key, (uint32_t)kind, (uint32_t)cpu, (int32_t)tid,
                                 .size = (uint32_t)bytes->size};
}

/* Steps to the next event that gets a line. False at the end, or after setting `failed`. */
static inline __attribute__((always_inline)) bool
next_line(struct systrace *systrace, struct line_header *line, struct span *bytes)
{
    struct ftrace_recording *ftrace = &systrace->recording->ftrace;
    for (struct sorted_record record; sorter_next(&ftrace->events, &record);) {
        if (record.key < ftrace->started_ns) {
            omit(systrace->omissions, OMITTED_BEFORE_START);
            continue;
        }
        read_record(record, line, bytes);
        if ((line->kind < KIND_OF_FIRST_NUMBER || identify_late(systrace, line)) &&
            (!ftrace->has_compact_events || follow_cpu(systrace, line, *bytes)))
            return true;
    }
    systrace->failed |= ftrace->events.failed;
    return false;
}

static bool start_pass(struct systrace *systrace, struct omissions *omissions)
{
    systrace->omissions = omissions;
    memset(systrace->running, 0, MAX_CPUS * sizeof *systrace->running);
    return sorter_rewind(&systrace->recording->ftrace.events);
}

static bool count_lines(struct systrace *systrace, uint64_t *count)
{
    struct omissions unreported;
    omissions_init(&unreported);
    bool ok = start_pass(systrace, &unreported);
    struct line_header line;
    for (struct span bytes; ok && next_line(systrace, &line, &bytes);)
        ++*count;
    omissions_free(&unreported);
    systrace->omissions = NULL;
    return ok && !systrace->failed;
}

static bool write_header(const struct systrace *systrace, struct pipeline *pipeline)
{
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(header_lines); i++)
        buffer_printf(&text, "%s%s", header_lines[i], systrace->printer.is_in_json ? "\\n" : "\n");
    bool ok = !text.failed && pipeline_write(pipeline, buffer_span(&text));
    buffer_free(&text);
    return ok;
}

static bool produce_lines(void *context, struct pipeline *pipeline)
{
    struct systrace *systrace = context;
    const struct timeline_job *job = systrace->recording->job;
    uint64_t count = 0;
    if ((job->keep == KEEP_END && !count_lines(systrace, &count)) ||
        !start_pass(systrace, &systrace->recording->omissions) || !write_header(systrace, pipeline))
        return false;
    uint64_t first = count > job->kept_lines ? count - job->kept_lines : 0;
    uint64_t end = job->keep == KEEP_START ? job->kept_lines : UINT64_MAX;

    struct buffer *batch = pipeline_batch(pipeline);
    for (uint64_t i = 0;; i++) {
        /* The header is made in place: a copy would have to wait for its narrow stores. */
        struct line_header *line = (void *)buffer_room(batch, sizeof *line);
        struct span bytes;
        if (!line)
            return false;
        if (!next_line(systrace, line, &bytes))
            return !systrace->failed;
        if (i < first || i >= end) {
            omit(systrace->omissions, OMITTED_BY_TRUNCATE);
            continue;
        }
        bytes.size = line->size;
        batch->size += sizeof *line;
        uint8_t *at = buffer_room(batch, bytes.size + RECORD_SLACK);
        if (!at)
            return false;
        copy_record_bytes(at, bytes);
        batch->size += bytes.size;
        if (batch->size >= PIPELINE_BATCH_BYTES && !pipeline_submit(pipeline))
            return false;
    }
}

static void format_lines(const void *context, size_t thread, struct span batch, struct buffer *out)
{
    (void)thread;
    line_printer_print(&((const struct systrace *)context)->printer, batch, out);
}

bool systrace_write(struct recording *recording, enum systrace_form form, struct error *error)
{
    struct systrace systrace = {
        .recording = recording,
        .printer = {.recording = recording, .is_in_json = form == SYSTRACE_IN_JSON},
        .running = allocate_zeroed(MAX_CPUS, sizeof *systrace.running),
    };
    struct pipeline_job job = {produce_lines, format_lines, &systrace, recording->job->sink,
                               .compresses = form == SYSTRACE_COMPRESSED};
    bool ok = systrace.running && line_printer_prepare(&systrace.printer) &&
              pipeline_run(&job, recording->job->workers, error);
    line_printer_free(&systrace.printer);
    free(systrace.running);
    return ok;
}
