#include "timeline/chrome_json.h"

#include <inttypes.h>

#include "base/text.h"
#include "output/json.h"
#include "timeline/chrome_event.h"
#include "timeline/slices.h"
#include "timeline/systrace.h"

struct document {
    struct recording *recording;
    const struct threads *threads;
    struct error *error;
    struct buffer out, scratch;
    bool has_event;
};

static bool drain_if_full(struct document *document)
{
    return !document->scratch.failed &&
           sink_drain_if_full(document->recording->job->sink, &document->out, document->error);
}

static void start_event(struct document *document)
{
    buffer_append_text(&document->out, document->has_event ? ",\n" : "");
    document->has_event = true;
}

static bool write_name(struct document *document, const char *what, int32_t pid, int32_t tid,
                       struct span name)
{
    document->scratch.size = 0;
    json_span(&(struct json){.out = &document->scratch, .depth = 1}, "name", name);
    start_event(document);
    chrome_event_append(&document->out,
                        &(struct chrome_event){.phase = 'M',
                                               .pid = pid,
                                               .tid = tid,
                                               .category = span_of_text("__metadata"),
                                               .name = span_of_text(what),
                                               .arguments = {buffer_span(&document->scratch)}});
    return drain_if_full(document);
}

static bool write_names(struct document *document)
{
    const struct threads *threads = document->threads;
    bool ok = write_name(document, "thread_name", 0, 0, span_of_text("swapper"));
    for (size_t i = 0; ok && i < threads->threads.count; i++) {
        const struct thread *thread = &threads->threads.items[i];
        ok = thread->name == NO_INDEX ||
             write_name(document, "thread_name", threads_pid_of(threads, thread), thread->tid,
                        string_pool_span(&threads->names, thread->name));
    }
    for (size_t i = 0; ok && i < threads->processes.count; i++) {
        const struct process *process = &threads->processes.items[i];
        ok = process->name == NO_INDEX ||
             write_name(document, "process_name", process->pid, 0,
                        string_pool_span(&threads->names, process->name));
    }
    return ok;
}

static bool write_events(struct document *document, struct sorter *lines)
{
    buffer_append_text(&document->out, "{\"traceEvents\":[\n");
    bool ok = write_names(document);
    for (struct sorted_record line; ok && sorter_next(lines, &line);) {
        start_event(document);
        buffer_append(&document->out, line.bytes.data, line.bytes.size);
        ok = drain_if_full(document);
    }
    buffer_append_text(&document->out, "],\n");
    return ok && !lines->failed;
}

/* Ends the row in `scratch` and moves it into the JSON string that `out` is in. */
static bool write_row(struct document *document, uint32_t name, const char *unnamed,
                      const char *end)
{
    struct buffer *row = &document->scratch;
    text_append_escaped(row, name == NO_INDEX ? unnamed
                                              : string_pool_text(&document->threads->names, name));
    buffer_append_text(row, end);
    for (size_t i = 0; i < row->size; i++) {
        buffer_append(&document->out, "\\", row->data[i] == '"' || row->data[i] == '\\');
        buffer_append(&document->out, &row->data[i], 1);
    }
    buffer_append_text(&document->out, "\\n");
    row->size = 0;
    return drain_if_full(document);
}

/* The output of Android's ps, from which Catapult takes the names. It reads only ids and names. */
static bool write_process_dump(struct document *document)
{
    const struct threads *threads = document->threads;
    struct buffer *row = &document->scratch;
    row->size = 0;
    buffer_append_text(&document->out, "\"androidProcessDump\": \"PROCESS DUMP\\n"
                                       "USER           PID  PPID     VSZ    RSS WCHAN  PC S NAME"
                                       "                        COMM                       \\n");
    bool ok = true;
    for (size_t i = 0; ok && i < threads->processes.count; i++) {
        const struct process *process = &threads->processes.items[i];
        buffer_printf(row, "root             %" PRId32 "     0   00000   000 null 0000000000 S ",
                      process->pid);
        ok = write_row(document, process->name, "<...>", "         null");
    }
    buffer_append_text(&document->out, "USER           PID   TID CMD \\n");
    for (size_t i = 0; ok && i < threads->threads.count; i++) {
        const struct thread *thread = &threads->threads.items[i];
        buffer_printf(row, "root         %" PRId32 " %" PRId32 " ", threads_pid_of(threads, thread),
                      thread->tid);
        ok = write_row(document, thread->name, "<...>", "");
    }
    buffer_append_text(&document->out, "\",\n");
    return ok;
}

/* Catapult ties the kernel's clock to the events' by the last line. They are the same clock. */
static bool write_system_events(struct document *document)
{
    if (document->recording->ftrace.events.count == 0)
        return true;
    buffer_append_text(&document->out, "\"systemTraceEvents\": \"");
    bool ok = sink_drain(document->recording->job->sink, &document->out, document->error) &&
              systrace_write(document->recording, SYSTRACE_IN_JSON, document->error);
    buffer_append_text(&document->out,
                       "\\n<...>-12345 (-----) [000] ...1 0.000000: tracing_mark_write: "
                       "trace_event_clock_sync: parent_ts=0\\n\",\n");
    return ok;
}

bool chrome_json_write(struct recording *recording, struct error *error)
{
    struct document document = {recording, &recording->threads, .error = error};
    const struct timeline_job *job = recording->job;
    bool ok = recording->track.events.count > 0 || recording->ftrace.events.count > 0 ||
              warnings_add(job->warnings, "the trace holds neither track events nor ftrace events; "
                                          "`info` shows what it does hold");
    struct sorter lines;
    sorter_init(&lines, recording->sort_bytes, job->workers, error);
    /* This gives back most of the kernel events' memory, before the lines take theirs. */
    ok = ok && sorter_rewind(&recording->ftrace.events) && slices_add_lines(recording, &lines) &&
         sorter_rewind(&lines) && write_events(&document, &lines);
    sorter_free(&lines);

    buffer_append_text(&document.out, "\"metadata\":{");
    buffer_append(&document.out, recording->track.metadata.data, recording->track.metadata.size);
    buffer_append_text(&document.out, "},\n");
    ok = ok && write_process_dump(&document) && write_system_events(&document);
    buffer_append_text(&document.out, "\"controllerTraceDataKey\": \"systraceController\"\n}\n");
    ok = ok && sink_drain(job->sink, &document.out, error);
    buffer_free(&document.out);
    buffer_free(&document.scratch);
    return ok;
}
