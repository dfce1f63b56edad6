#include "import/perf_script/perf_script.h"

#include "import/perf_script/script_lines.h"
#include "import/sampling.h"
#include "import/text_lines.h"

struct preview {
    bool follows_header;
    bool follows_bare_header;
    bool has_sample;
};

struct importer {
    struct recorder *recorder;
    struct text_lines lines;
    struct string_pool frame_texts;
    index_array frame_ids;        /* by text */
    struct table named_processes; /* ids */
    bool frames_have_paths;

    /* The sample that is being read. */
    bool is_open;
    struct script_header header; /* its text is in the three buffers */
    struct buffer comm;
    struct buffer event;
    struct buffer rest;
    index_array stack;
    ARRAY(struct frame_line) inlined; /* functions that wait for the frame that they are in */
    uint64_t inlined_address;
};

/* Samples of a tracepoint have its fields here, which can start with a number too. */
static bool parse_only_frame(const struct script_header *header, struct script_frame *frame)
{
    return script_frame_parse(header->rest, frame) &&
           (frame->has_path ||
            (header->has_period && !memchr(header->rest.data, '=', header->rest.size)));
}

static void look_at_line(void *context, struct span line, bool is_cut)
{
    struct preview *preview = context;
    struct script_header header;
    struct script_frame frame;
    if (is_cut || span_starts_with(line, "#"))
        return;
    bool is_header = script_header_parse(line, &header);
    if (is_header)
        preview->has_sample |=
            parse_only_frame(&header, &frame) && (frame.has_path || header.has_time);
    else if (script_frame_parse(line, &frame))
        preview->has_sample |=
            (preview->follows_header && (frame.has_path || line.data[0] == '\t')) ||
            (preview->follows_bare_header && line.data[0] == '\t');
    preview->follows_header = is_header;
    preview->follows_bare_header = script_bare_header_parse(line, &header);
}

bool perf_script_recognize(struct span head)
{
    struct preview preview = {0};
    /* The header of `perf script --header` on a large machine can be longer than all of `head`. */
    return text_lines_preview(head, look_at_line, &preview) &&
           (preview.has_sample || (head.size >= IMPORT_HEAD_BYTES &&
                                   span_starts_with(head, "# ========\n# captured on")));
}

/* The frame at the waiting functions' address, which are inlined into the last of them. */
static bool add_inlined_frame(struct importer *importer, struct span path)
{
    struct frame_key key = {.rel_pc = importer->inlined_address};
    size_t count = importer->inlined.count;
    uint32_t id;
    if (count == 0)
        return true;
    importer->inlined.count = 0;
    key.name = importer->inlined.items[count - 1].function;
    return recorder_placeholder_mapping(importer->recorder, path, &key.mapping) &&
           recorder_inlined_frame(importer->recorder, &key, importer->inlined.items, count, &id) &&
           array_append(&importer->stack, id);
}

static bool add_frame(struct importer *importer, struct span line, const struct script_frame *frame)
{
    importer->frames_have_paths |= frame->has_path;
    if (frame->address != importer->inlined_address &&
        !add_inlined_frame(importer, span_of_text("")))
        return false;
    if (frame->is_inlined || importer->inlined.count > 0) {
        struct frame_line function = {0};
        importer->inlined_address = frame->address;
        return recorder_string(importer->recorder, frame->symbol, &function.function) &&
               array_append(&importer->inlined, function) &&
               (frame->is_inlined || add_inlined_frame(importer, frame->path));
    }
    uint32_t id, index = string_pool_intern(&importer->frame_texts, line);
    return index != NO_INDEX &&
           sampling_named_frame(importer->recorder, frame->symbol, frame->path, frame->address,
                                &id) &&
           (index < importer->frame_ids.count || array_append(&importer->frame_ids, id)) &&
           array_append(&importer->stack, id);
}

/* Most lines are frames that have been seen before, and need no parsing. */
static uint32_t find_known_frame(const struct importer *importer, struct span line)
{
    uint32_t index = importer->is_open && importer->inlined.count == 0
                         ? string_pool_find(&importer->frame_texts, line)
                         : NO_INDEX;
    return index == NO_INDEX ? NO_INDEX : importer->frame_ids.items[index];
}

/* Without pids, all threads are of one unknown process. A thread whose name changes, as it does in
 * an exec, is two threads. */
static bool record_thread(struct importer *importer, uint32_t *id)
{
    struct recorder *recorder = importer->recorder;
    const struct script_header *header = &importer->header;
    struct process_key process = {.pid = header->has_pid ? header->pid : UNKNOWN_TASK};
    struct thread_key thread = {.tid = header->tid};
    bool is_new;
    if (!recorder_string(recorder, buffer_span(&importer->comm), &thread.generation) ||
        !recorder_process(recorder, process, &thread.process) ||
        !table_intern(&importer->named_processes, &thread.process, &is_new) ||
        !recorder_thread(recorder, thread, id))
        return false;
    recorder_name_thread(recorder, *id, thread.generation);
    if (header->has_pid && (is_new || header->pid == header->tid))
        recorder_name_process(recorder, thread.process, thread.generation);
    return true;
}

static bool end_sample(struct importer *importer)
{
    if (!importer->is_open)
        return true;
    importer->is_open = false;
    struct script_header *header = &importer->header;
    struct script_frame frame;
    header->rest = buffer_span(&importer->rest);
    if (!add_inlined_frame(importer, span_of_text("")) ||
        (importer->stack.count == 0 && header->rest.size > 0 && parse_only_frame(header, &frame) &&
         !add_frame(importer, header->rest, &frame)))
        return false;
    struct sampled_event event = {.name = buffer_span(&importer->event),
                                  .has_weights = header->has_period};
    struct perf_sample sample = {
        .time_ns = header->time_ns, .cpu = header->cpu, .count = 1, .weight = header->period};
    return record_thread(importer, &sample.thread) &&
           sampling_event(importer->recorder, &event, &sample.event) &&
           sampling_callstack(importer->recorder, &importer->stack, &sample.callstack) &&
           recorder_sample(importer->recorder, &sample);
}

static bool keep_text(struct buffer *kept, struct span text)
{
    kept->size = 0;
    buffer_append(kept, text.data, text.size);
    return !kept->failed;
}

static bool begin_sample(struct importer *importer, const struct script_header *header)
{
    if (!end_sample(importer))
        return false;
    /* As --show-mmap-events and its like print. */
    if (span_starts_with(header->event, "PERF_RECORD_") ||
        span_starts_with(header->rest, "PERF_RECORD_"))
        return true;
    importer->is_open = true;
    importer->header = *header;
    importer->stack.count = importer->inlined.count = 0;
    importer->frames_have_paths |=
        header->rest.size > 0 && header->rest.data[header->rest.size - 1] == ')';
    return keep_text(&importer->comm, header->comm) && keep_text(&importer->event, header->event) &&
           keep_text(&importer->rest, header->rest);
}

/* A name such as "dd" is also an address, so a line is a header if it can be. perf indents frames
 * with a tab, and never headers. */
static bool read_line(struct importer *importer, struct span line)
{
    struct script_header header;
    struct script_frame frame;
    if (line.size == 0)
        return end_sample(importer);
    uint32_t known = find_known_frame(importer, line);
    if (known != NO_INDEX)
        return array_append(&importer->stack, known);
    if (line.data[0] == '#')
        return true;
    if (line.data[0] != '\t' && script_header_parse(line, &header))
        return begin_sample(importer, &header);
    if (importer->is_open && script_frame_parse(line, &frame))
        return add_frame(importer, line, &frame);
    if (!importer->is_open && script_bare_header_parse(line, &header))
        return begin_sample(importer, &header);
    /* Other indented lines of a sample are its source lines and a tracepoint's fields. */
    if (!(importer->is_open && is_blank(line.data[0])) && !span_starts_with(line, "PERF_RECORD_"))
        text_lines_skip(&importer->lines);
    return true;
}

static bool read_lines(struct importer *importer, const struct input_file *file)
{
    struct text_lines *lines = &importer->lines;
    for (struct span line; text_lines_next(lines, &line);) {
        if (lines->is_unfinished && line.size > 0 && importer->frames_have_paths &&
            line.data[line.size - 1] != ')')
            return (importer->stack.count > 0 || importer->rest.size == 0 ||
                    end_sample(importer)) &&
                   sampling_cut(file);
        if (!read_line(importer, line))
            return false;
    }
    return text_lines_are_cut(lines) ? sampling_cut(file) : end_sample(importer);
}

bool perf_script_import(const struct input_file *file, struct recorder *recorder)
{
    struct importer importer = {.recorder = recorder, .named_processes = TABLE_OF_KEYS(uint32_t)};
    bool ok = text_lines_open(&importer.lines, file->stream) && read_lines(&importer, file) &&
              text_lines_finish(&importer.lines, file, recorder,
                                "a sample or a frame as `perf script` prints them");
    text_lines_close(&importer.lines);
    string_pool_free(&importer.frame_texts);
    free(importer.frame_ids.items);
    table_free(&importer.named_processes);
    buffer_free(&importer.comm);
    buffer_free(&importer.event);
    buffer_free(&importer.rest);
    free(importer.stack.items);
    free(importer.inlined.items);
    return ok;
}
