#include "timeline/ftrace_lines.h"

#include <stdio.h>

#include "base/decimal.h"
#include "ftrace.pb.h"
#include "timeline/ftrace_values.h"
#include "timeline/plain_text.h"

enum {
    NAME_COLUMN_WIDTH = 16,
    ID_COLUMN_WIDTH = 5,
    NAME_ROOM = MAX_THREAD_NAME_BYTES * FTRACE_ROOM_PER_BYTE + LABEL_PADDING,
    /* A line takes at most this, and ROOM_PER_BYTE for each byte of its event. */
    LINE_ROOM = 3 * NAME_ROOM + 2048,
    ROOM_PER_BYTE = SCHEMA_MAX_NAME_BYTES + FTRACE_NUMBER_ROOM,
    CACHED_THREADS = 256
};

struct event_form {
    struct span start; /* ": name:", padded */
    const struct event_layout *layout;
    uint32_t type;
    bool is_generic;
};

struct printed_repeat {
    const uint8_t *text; /* what follows the time */
    uint32_t size;
    int32_t tid;
};

/* The start of a thread's lines, up to the CPU's number. */
struct cached_thread {
    int32_t tid;
    uint32_t size;
    struct thread_period period;
    uint8_t text[64];
};

/* What one thread needs to print one batch. */
struct printing {
    const struct line_printer *printer;
    const struct schema *schema;
    unsigned kernel_version;
    struct buffer scratch[2];
    uint64_t second_ns; /* the start of the last line's second, and its text */
    size_t second_size;
    uint8_t second[16 + DECIMAL_ROOM];
    struct cached_thread threads[CACHED_THREADS];
};

static bool keep_padded(struct line_printer *printer, struct span text, struct span *kept)
{
    uint8_t *copy = arena_allocate(&printer->text, text.size + LABEL_PADDING);
    if (!copy)
        return false;
    memcpy(copy, text.data, text.size);
    memset(copy + text.size, 0, LABEL_PADDING);
    *kept = (struct span){copy, text.size};
    return true;
}

static bool prepare_form(struct line_printer *printer, const struct schema_field *field,
                         struct event_form *form)
{
    form->layout = ftrace_layout_of(field->number);
    form->type = field->value_type;
    form->is_generic = field->number == timeline_FtraceEvent_generic_tag;
    const char *name = form->layout && form->layout->name ? form->layout->name : field->name;
    const char *start = arena_printf(&printer->text, ": %s:", name);
    return start && keep_padded(printer, span_of_text(start), &form->start);
}

void line_printer_free(struct line_printer *printer)
{
    free(printer->forms);
    free(printer->names);
    free(printer->repeats);
    arena_free(&printer->text);
}

static inline uint8_t *put(uint8_t *at, const char *text)
{
    size_t size = strlen(text);
    memcpy(at, text, size); /* NOLINT(bugprone-not-null-terminated-result) */
    return at + size;
}

static uint8_t *put_spaces(uint8_t *at, size_t used, size_t width)
{
    for (; used < width; used++)
        *at++ = ' ';
    return at;
}

static inline uint8_t *put_text(struct printing *printing, uint8_t *at, struct span text)
{
    size_t plain = copy_plain_text(at, text);
    if (plain == text.size)
        return at + plain;
    return ftrace_put_escaped(at + plain, span_after(text, plain), printing->printer->is_in_json,
                              printing->scratch);
}

/* "    surfaceflinger-612   (  612) [" */
static uint8_t *put_new_thread(const struct line_printer *printer, uint8_t *at, int32_t tid,
                               uint32_t index)
{
    const struct threads *threads = &printer->recording->threads;
    const struct thread *thread = index == NO_INDEX ? NULL : &threads->threads.items[index];
    struct span name = span_of_text(tid == 0 ? "<idle>" : "<unknown>");
    size_t width = name.size;
    if (tid != 0 && thread && thread->name != NO_INDEX && printer->names[thread->name].size > 0) {
        name = printer->names[thread->name];
        width = string_pool_span(&threads->names, thread->name).size;
    }
    /* A line that starts with '#' is a comment, and readers take the first '-' for the id's. */
    at = put_spaces(at, width, NAME_COLUMN_WIDTH);
    if (width >= NAME_COLUMN_WIDTH && name.data[0] == '#')
        *at++ = ' ';
    for (size_t i = 0; i < name.size; i++)
        *at++ = name.data[i] == '-' ? '_' : name.data[i];
    uint8_t *id = put(at, "-");
    at = decimal_put_unsigned(id, (uint32_t)tid);
    at = put(put_spaces(at, (size_t)(at - id), ID_COLUMN_WIDTH), " (");

    int32_t pid = thread ? threads_pid_of(threads, thread) : 0;
    if (pid == 0)
        return put(at, "-----) [");
    size_t digits = (size_t)(decimal_put_unsigned(at, (uint32_t)pid) - at);
    return put(decimal_put_unsigned(put_spaces(at, digits, ID_COLUMN_WIDTH), (uint32_t)pid), ") [");
}

static inline uint8_t *put_thread(struct printing *printing, uint8_t *at,
                                  const struct line_header *line, uint32_t *current_name)
{
    struct cached_thread *cached = &printing->threads[(uint32_t)line->tid % CACHED_THREADS];
    if (cached->tid == line->tid && line->ns >= cached->period.from_ns &&
        line->ns < cached->period.until_ns) {
        memcpy(at, cached->text, sizeof cached->text);
        *current_name = cached->period.name;
        return at + cached->size;
    }
    struct thread_period period =
        threads_period_at(&printing->printer->recording->threads, line->tid, line->ns);
    uint8_t *end = put_new_thread(printing->printer, at, line->tid, period.thread);
    if ((size_t)(end - at) <= sizeof cached->text) {
        *cached = (struct cached_thread){line->tid, (uint32_t)(end - at), .period = period};
        memcpy(cached->text, at, cached->size);
    }
    *current_name = period.name;
    return end;
}

static uint8_t *put_compact_switch(const struct printing *printing, uint8_t *at,
                                   const struct line_header *line, uint32_t name, struct span bytes)
{
    struct compact_event next = compact_event_of(bytes);
    const struct span *names = printing->printer->names;
    at = put(at, ": sched_switch: prev_comm=");
    if (line->tid == 0)
        at = put(at, "swapper");
    else if (name != NO_INDEX)
        at = copy_padded(at, names[name]);
    at = decimal_put_signed(put(at, " prev_pid="), line->tid);
    at = decimal_put_signed(put(at, " prev_prio="), line->priority);
    at = ftrace_put_number(put(at, " prev_state="), STYLE_TASK_STATE, next.state_or_cpu,
                           printing->kernel_version);
    at = copy_padded(put(at, " ==> next_comm="), names[next.name]);
    at = decimal_put_signed(put(at, " next_pid="), (int32_t)next.tid);
    return decimal_put_signed(put(at, " next_prio="), (int32_t)next.priority);
}

static uint8_t *put_compact_waking(const struct printing *printing, uint8_t *at, struct span bytes)
{
    struct compact_event woken = compact_event_of(bytes);
    at = copy_padded(put(at, ": sched_waking: comm="), printing->printer->names[woken.name]);
    at = decimal_put_signed(put(at, " pid="), (int32_t)woken.tid);
    at = decimal_put_signed(put(at, " prio="), (int32_t)woken.priority);
    return decimal_put_signed(put(at, " target_cpu="), (int32_t)woken.state_or_cpu);
}

static uint8_t *put_layout(struct printing *printing, uint8_t *at, const struct layout_step *step,
                           struct span bytes)
{
    /* For a string, `number` is its size. */
    struct {
        const uint8_t *text;
        uint64_t number;
    } values[LAYOUT_MAX_FIELD + 1];
    unsigned present = 0;
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        uint32_t number = field.tag >> 3;
        if (number > LAYOUT_MAX_FIELD)
            continue;
        present |= 1U << number;
        values[number].text = field.bytes.data;
        values[number].number = field.number | field.bytes.size;
    }
    for (; present != 0 && step->text_size > 0; step++) {
        bool is_present = present >> step->field & 1;
        memcpy(at, step->text, sizeof step->text);
        if (is_present || !step->needs_field)
            at += step->text_size;
        if (!is_present)
            continue;
        uint64_t number = values[step->field].number;
        struct span text = {values[step->field].text, (size_t)number};
        if (text.data && step->style == STYLE_LINE) {
            text.size = strnlen((const char *)text.data, text.size);
            text.size -= text.size > 0 && text.data[text.size - 1] == '\n';
        }
        if (text.data && step->style == STYLE_BYTE_LIST)
            at = ftrace_put_byte_list(at, text);
        else if (text.data)
            at = put_text(printing, at, text);
        else if (step->style == STYLE_INT32)
            at = decimal_put_signed(at, (int32_t)number);
        else
            at = ftrace_put_number(at, step->style, number, printing->kernel_version);
    }
    return at;
}

static inline uint8_t *put_name(uint8_t *at, const struct schema_field *field, uint32_t number)
{
    *at++ = ' ';
    if (!field)
        at = decimal_put_unsigned(at, number);
    else if (field->label.data[0] != '[')
        at = copy_padded(at, field->label);
    else
        at = put(at, field->name);
    return put(at, "=");
}

static inline uint8_t *put_field_number(uint8_t *at, const struct schema_field *field,
                                        uint64_t bits)
{
    if (!field)
        return decimal_put_unsigned(at, bits);
    if (field->type == FIELD_DOUBLE || field->type == FIELD_FLOAT)
        return at +
               snprintf((char *)at, FTRACE_NUMBER_ROOM, "%.15g", field_real(field->type, bits));
    /* The flags' names differ from one kernel to the next, and the trace does not give them. */
    if (field->label.size == strlen("gfp_flags") && strcmp(field->name, "gfp_flags") == 0)
        return ftrace_put_number(put(at, "0x"), STYLE_HEX, bits, 0);
    return field_widen(field->type, &bits) ? decimal_put_signed(at, (int64_t)bits)
                                           : decimal_put_unsigned(at, bits);
}

static uint8_t *put_fields(struct printing *printing, uint8_t *at, uint32_t type, struct span bytes)
{
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field wire; cursor_field(&cursor, &wire);) {
        uint32_t number = wire.tag >> 3;
        const struct schema_field *field = schema_field(printing->schema, type, number);
        if ((wire.tag & 7) != PB_WT_STRING) {
            at = put_field_number(put_name(at, field, number), field, field_bits(&wire));
        } else if (field && field_is_packed(field, wire.tag)) {
            struct cursor run = cursor_over(wire.bytes);
            for (uint64_t bits; field_next_packed(&run, field->wire_type, &bits);)
                at = put_field_number(put_name(at, field, number), field, bits);
        } else if (field && (field->type == FIELD_BYTES || field->type == FIELD_MESSAGE)) {
            at = ftrace_put_byte_list(put_name(at, field, number), wire.bytes);
        } else {
            at = put_text(printing, put_name(at, field, number), wire.bytes);
        }
    }
    return at;
}

static uint8_t *put_generic(struct printing *printing, uint8_t *at, struct span bytes)
{
    struct span name = {0};
    struct cursor cursor = cursor_over(bytes);
    cursor_find(&cursor, timeline_GenericEvent_event_name_tag, &name);
    at = put(put_text(printing, put(at, ": "), name), ":");
    cursor = cursor_over(bytes);
    for (struct span part; cursor_find(&cursor, timeline_GenericEvent_field_tag, &part);) {
        timeline_GenericField field = {0};
        wire_decode(part, timeline_GenericField_fields, &field);
        if (!field.has_int_value && !field.has_uint_value && !field.str_value.data)
            continue;
        at = put(put_text(printing, put(at, " "), field.name), "=");
        if (field.has_int_value)
            at = decimal_put_signed(at, field.int_value);
        else if (field.has_uint_value)
            at = decimal_put_unsigned(at, field.uint_value);
        else
            at = put_text(printing, at, field.str_value);
    }
    return at;
}

static uint8_t *put_event(struct printing *printing, uint8_t *at, uint32_t kind, struct span bytes)
{
    const struct event_form *form = &printing->printer->forms[kind - KIND_OF_FIRST_FIELD];
    if (form->is_generic)
        return put_generic(printing, at, bytes);
    at = copy_padded(at, form->start);
    return form->layout ? put_layout(printing, at, form->layout->steps, bytes)
                        : put_fields(printing, at, form->type, bytes);
}

/* "003] .... 1795.799506" */
static inline uint8_t *put_cpu_and_time(struct printing *printing, uint8_t *at,
                                        const struct line_header *line)
{
    const uint64_t second_ns = 1000000000;
    if (line->ns - printing->second_ns >= second_ns || printing->second_size == 0) {
        printing->second_ns = line->ns - line->ns % second_ns;
        uint8_t *end = decimal_put_unsigned(put(printing->second, "] .... "), line->ns / second_ns);
        printing->second_size = (size_t)(put(end, ".") - printing->second);
    }
    if (line->cpu < 10) {
        at = put(at, "00");
        *at++ = (uint8_t)('0' + line->cpu);
    } else {
        at = decimal_put_padded(at, line->cpu, 3);
    }
    at = copy_padded(at, (struct span){printing->second, printing->second_size});
    return decimal_put_digits(at, decimal_digits((uint32_t)(line->ns - printing->second_ns) / 1000),
                              6);
}

static inline uint8_t *put_line(struct printing *printing, uint8_t *at,
                                const struct line_header *line, struct span bytes)
{
    uint32_t name;
    at = put_cpu_and_time(printing, put_thread(printing, at, line, &name), line);
    if (line->kind == KIND_REPEAT) {
        const struct printed_repeat *repeat = &printing->printer->repeats[line->repeat];
        memcpy(at, repeat->text, repeat->size);
        return at + repeat->size;
    }
    if (line->kind == KIND_COMPACT_SWITCH)
        return put_compact_switch(printing, at, line, name, bytes);
    if (line->kind == KIND_COMPACT_WAKING)
        return put_compact_waking(printing, at, bytes);
    return put_event(printing, at, line->kind, bytes);
}

static void start_printing(struct printing *printing, const struct line_printer *printer)
{
    memset(printing, 0, sizeof *printing);
    printing->printer = printer;
    printing->schema = &printer->recording->job->schema->schema;
    printing->kernel_version = printer->recording->ftrace.kernel_version;
}

/* False if memory ran out. */
static bool end_printing(struct printing *printing)
{
    bool ok = !printing->scratch[0].failed && !printing->scratch[1].failed;
    buffer_free(&printing->scratch[0]);
    buffer_free(&printing->scratch[1]);
    return ok;
}

bool line_printer_prepare(struct line_printer *printer)
{
    const struct trace_schema *schema = printer->recording->job->schema;
    const struct string_pool *names = &printer->recording->threads.names;
    const struct repeats *repeats = &printer->recording->ftrace.repeats;
    printer->forms = allocate_zeroed(schema->schema.fields.count, sizeof *printer->forms);
    printer->names = allocate_zeroed(string_pool_count(names), sizeof *printer->names);
    printer->repeats = allocate_zeroed(repeats->list.count, sizeof *printer->repeats);
    uint8_t *text = malloc(LINE_ROOM + (size_t)MAX_REPEAT_BYTES * ROOM_PER_BYTE);
    bool ok = printer->forms && printer->names && printer->repeats && text;
    for (size_t i = 0; ok && i < schema->schema.fields.count; i++) {
        const struct schema_field *field = &schema->schema.fields.items[i];
        ok = field->owner != schema->ftrace_event_type ||
             prepare_form(printer, field, &printer->forms[i]);
    }
    struct printing printing;
    start_printing(&printing, printer);
    for (uint32_t i = 0; ok && i < string_pool_count(names); i++) {
        uint8_t *end = ftrace_put_escaped(text, string_pool_span(names, i), printer->is_in_json,
                                          printing.scratch);
        ok = keep_padded(printer, (struct span){text, (size_t)(end - text)}, &printer->names[i]);
    }
    for (size_t i = 0; ok && i < repeats->list.count; i++) {
        const struct repeat *repeat = &repeats->list.items[i];
        uint8_t *end = put_event(&printing, text, repeat->kind, repeat_message(repeat));
        struct span printed = {text, (size_t)(end - text)};
        printer->repeats[i] = (struct printed_repeat){
            (uint8_t *)arena_copy(&printer->text, printed), (uint32_t)printed.size, repeat->tid};
        ok = printer->repeats[i].text != NULL;
    }
    free(text);
    return end_printing(&printing) && ok;
}

void line_printer_print(const struct line_printer *printer, struct span batch, struct buffer *out)
{
    struct printing printing;
    start_printing(&printing, printer);
    while (batch.size > 0) {
        struct line_header line;
        memcpy(&line, batch.data, sizeof line);
        if (line.kind == KIND_REPEAT) {
            line.tid = printer->repeats[line.repeat].tid;
            __builtin_prefetch(printer->repeats[line.repeat].text);
        }
        uint8_t *at =
            buffer_room(out, LINE_ROOM + ((size_t)line.size + MAX_REPEAT_BYTES) * ROOM_PER_BYTE);
        if (!at)
            break;
        at = put_line(&printing, at, &line, (struct span){batch.data + sizeof line, line.size});
        at = printer->is_in_json ? put(at, "\\n") : put(at, "\n");
        out->size = (size_t)(at - out->data);
        batch = span_after(batch, sizeof line + line.size);
    }
    out->failed |= !end_printing(&printing);
}
