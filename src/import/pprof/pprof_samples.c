#include "import/pprof/pprof_samples.h"

#include "base/words.h"
#include "import/sampling.h"
#include "pprof.pb.h"

static bool decode_sample(struct pprof_samples *samples)
{
    samples->locations.count = samples->values.count = 0;
    struct wire_numbers numbers = wire_numbers_of(samples->message, pprof_Sample_location_id_tag);
    for (uint64_t id; wire_next_number(&numbers, &id);) {
        if (!array_append(&samples->locations, id))
            return false;
    }
    numbers = wire_numbers_of(samples->message, pprof_Sample_value_tag);
    for (uint64_t value; wire_next_number(&numbers, &value);) {
        if (value > INT64_MAX)
            return sampling_refuse(samples->input, samples->file->recorder, T2P_ERROR_BAD_INPUT,
                                   "is a pprof profile with negative values, as a difference has; "
                                   "give the two profiles to `trace_to_text diff`, or open it with "
                                   "`pprof`");
        if (!array_append(&samples->values, (int64_t)value))
            return false;
    }
    return true;
}

bool pprof_samples_next(struct pprof_samples *samples)
{
    struct pprof_file *file = samples->file;
    struct cursor cursor = cursor_over(span_after(file->bytes, samples->offset));
    while (!samples->failed && cursor_find(&cursor, pprof_Profile_sample_tag, &samples->message)) {
        samples->offset = file->bytes.size - cursor_left(&cursor);
        samples->failed = !decode_sample(samples);
        if (!samples->failed && samples->values.count == file->types.count)
            return true;
        file->has_gaps = true;
    }
    return false;
}

bool pprof_samples_end(struct pprof_samples *samples)
{
    free(samples->locations.items);
    free(samples->values.items);
    free(samples->stack.items);
    return !samples->failed;
}

bool pprof_samples_callstack(struct pprof_samples *samples, uint32_t *id)
{
    index_array *stack = &samples->stack;
    stack->count = 0;
    bool ok = array_extend_to(stack, samples->locations.count);
    for (size_t i = 0; ok && i < stack->count; i++)
        ok = pprof_file_frame(samples->file, samples->locations.items[i], &stack->items[i]);
    return ok && sampling_callstack(samples->file->recorder, stack, id);
}

static bool parse_id(struct span word, uint32_t *id)
{
    uint64_t number;
    if (!parse_number(word, 10, &number) || number > UINT32_MAX)
        return false;
    *id = (uint32_t)number;
    return true;
}

/* "process: pid 42 (name)" */
struct pprof_process pprof_process_of_file(const struct pprof_file *file)
{
    struct pprof_process process = {UNKNOWN_TASK, span_of_text(""), 0};
    struct span rest = pprof_file_comment(file, "process: pid ");
    if (rest.data && parse_id(take_word(&rest), &process.pid) && span_starts_with(rest, "(") &&
        drop_ending(&rest, ")"))
        process.name = span_after(rest, 1);
    return process;
}

bool pprof_process_record(struct recorder *recorder, struct pprof_process process, uint32_t *id)
{
    uint32_t name;
    if (!recorder_string(recorder, process.name, &name) ||
        !recorder_process(
            recorder,
            (struct process_key){.pid = process.pid, .generation = process.generation ^ name}, id))
        return false;
    recorder_name_process(recorder, *id, name);
    return true;
}

/* "name (pid 42)", where "process" stands for no name. */
static bool parse_process_frame(struct span text, struct pprof_process *process)
{
    if (!drop_ending(&text, ")"))
        return false;
    struct span name = text;
    while (name.size > 0 && !is_blank(name.data[name.size - 1]))
        name.size--;
    struct span digits = span_after(text, name.size);
    if (!drop_ending(&name, " (pid ") || !parse_id(digits, &process->pid))
        return false;
    process->name = word_is(name, "process") ? span_of_text("") : name;
    return true;
}

/* Some writers give an id as a number, and some as text. */
static void read_id(struct pprof_file *file, const pprof_Label *label, uint32_t *id)
{
    if (label->str != 0)
        parse_id(pprof_file_string(file, (uint64_t)label->str), id);
    else if (label->num > 0 && label->num <= UINT32_MAX)
        *id = (uint32_t)label->num;
}

bool pprof_samples_thread(struct pprof_samples *samples, struct pprof_process process, uint32_t *id)
{
    struct pprof_file *file = samples->file;
    size_t depth = samples->locations.count;
    if (depth > 1 && parse_process_frame(
                         pprof_file_bare_name(file, samples->locations.items[depth - 1]), &process))
        samples->locations.count--;

    struct thread_key key = {.tid = UNKNOWN_TASK};
    struct span name = span_of_text("");
    struct cursor cursor = cursor_over(samples->message);
    for (struct span bytes; cursor_find(&cursor, pprof_Sample_label_tag, &bytes);) {
        pprof_Label label = {0};
        if (!wire_decode(bytes, pprof_Label_fields, &label))
            continue;
        struct span about = pprof_file_string(file, (uint64_t)label.key);
        if (word_is(about, "pid"))
            read_id(file, &label, &process.pid);
        else if (word_is(about, "tid"))
            read_id(file, &label, &key.tid);
        else if (word_is(about, "thread") || word_is(about, "thread_comm"))
            name = pprof_file_string(file, (uint64_t)label.str);
        else if (word_is(about, "comm"))
            process.name = pprof_file_string(file, (uint64_t)label.str);
    }
    /* Our label for a thread that has no name. */
    if (span_starts_with(name, "tid ") && parse_id(span_after(name, strlen("tid ")), &key.tid))
        name.size = 0;
    if (!pprof_process_record(file->recorder, process, &key.process) ||
        !recorder_string(file->recorder, name, &key.generation) ||
        !recorder_thread(file->recorder, key, id))
        return false;
    recorder_name_thread(file->recorder, *id, key.generation);
    return true;
}
