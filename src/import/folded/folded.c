#include "import/folded/folded.h"

#include <inttypes.h>

#include "import/sampling.h"
#include "import/text_lines.h"

struct folded_line {
    struct span stack;
    int64_t count;
    bool is_rounded;
};

struct preview {
    size_t lines;
    size_t stacks;
    size_t deep_stacks;
    size_t sentences;
    size_t with_two_counts;
};

struct importer {
    struct recorder *recorder;
    struct text_lines lines;
    struct string_pool frame_texts;
    index_array frame_ids; /* by text */
    index_array stack;
    struct perf_sample sample;
    uint64_t first_rounded_line;
};

static bool parse_count(struct span word, struct folded_line *line)
{
    struct span whole = word, fraction = {word.data, 0};
    if (take_until(&word, '.', &whole))
        fraction = word;
    uint64_t count;
    if (!parse_number(whole, 10, &count) || count >= INT64_MAX)
        return false;
    line->is_rounded = false;
    for (size_t i = 0; i < fraction.size; i++) {
        if (fraction.data[i] < '0' || fraction.data[i] > '9')
            return false;
        line->is_rounded |= fraction.data[i] != '0';
    }
    line->count = (int64_t)count + (fraction.size > 0 && fraction.data[0] >= '5');
    return true;
}

/* Names hold spaces, so the count is what follows the last one. */
static bool parse_line(struct span text, struct folded_line *line)
{
    size_t size = text.size;
    while (size > 0 && !is_blank(text.data[size - 1]))
        size--;
    if (!parse_count(span_after(text, size), line))
        return false;
    while (size > 0 && is_blank(text.data[size - 1]))
        size--;
    line->stack = skip_blanks((struct span){text.data, size});
    return line->stack.size > 0;
}

static bool is_comment(struct span text)
{
    return text.size == 0 || word_is(text, "#") || span_starts_with(text, "# ");
}

/* Such as "Killed by signal" or "pid:", where "f(int, char)" is a name. */
static bool is_sentence(struct span stack)
{
    return stack.data[stack.size - 1] == ':' ||
           (memchr(stack.data, ' ', stack.size) && !memchr(stack.data, '(', stack.size));
}

static void look_at_line(void *context, struct span text, bool is_cut)
{
    struct preview *preview = context;
    struct folded_line line = {.stack = text}, shorter;
    if (is_comment(text))
        return;
    preview->lines++;
    bool is_deep = memchr(text.data, ';', text.size) != NULL;
    if (is_cut ? !is_deep || text.data[0] == '{' || text.data[0] == '[' : !parse_line(text, &line))
        return;
    preview->stacks++;
    preview->deep_stacks += is_deep;
    preview->sentences += is_sentence(line.stack);
    preview->with_two_counts += !is_cut && parse_line(line.stack, &shorter);
}

bool folded_recognize(struct span head)
{
    struct preview preview = {0};
    if (!text_lines_preview(head, look_at_line, &preview))
        return false;
    if (preview.deep_stacks > 0)
        return 2 * preview.stacks >= preview.lines;
    return preview.stacks > 0 && preview.stacks == preview.lines && preview.sentences == 0;
}

/* FlameGraph's scripts end a name with a mark of its kind. They write a frame with no name as its
 * file in brackets, and so do we. */
static bool record_frame(struct recorder *recorder, struct span name, uint32_t *id)
{
    struct span path = span_of_text("");
    if (drop_ending(&name, "_[k]"))
        path = span_of_text(KERNEL_PATH);
    else if (!drop_ending(&name, "_[j]") && !drop_ending(&name, "_[i]"))
        name = sampling_untagged_name(name);
    struct span file = name;
    if (span_starts_with(file, "[") && !memchr(file.data, ' ', file.size) &&
        drop_ending(&file, "]")) {
        if (!word_is(name, "[unknown]"))
            path = span_after(file, 1);
        name.size = 0;
    }
    return sampling_named_frame(recorder, name, path, 0, id);
}

static bool add_frame(struct importer *importer, struct span text)
{
    if (text.size == 0)
        return true;
    uint32_t index = string_pool_intern(&importer->frame_texts, text), id;
    if (index == importer->frame_ids.count &&
        !(record_frame(importer->recorder, text, &id) && array_append(&importer->frame_ids, id)))
        return false;
    return index != NO_INDEX && array_append(&importer->stack, importer->frame_ids.items[index]);
}

static bool add_line(struct importer *importer, struct folded_line line)
{
    struct recorder *recorder = importer->recorder;
    struct perf_sample *sample = &importer->sample;
    if (line.is_rounded && importer->first_rounded_line == 0)
        importer->first_rounded_line = importer->lines.number;
    if (line.count == 0)
        return true;
    importer->stack.count = 0;
    for (struct span frame; take_until(&line.stack, ';', &frame);) {
        if (!add_frame(importer, frame))
            return false;
    }
    if (!add_frame(importer, line.stack) ||
        (importer->stack.count == 0 && !add_frame(importer, span_of_text("[unknown]"))))
        return false;
    if (sample->count == 0 &&
        !(sampling_unknown_thread(recorder, &sample->thread) &&
          sampling_event(recorder, &(struct sampled_event){.name = span_of_text("")},
                         &sample->event)))
        return false;
    sample->count = sample->weight = line.count;
    return recorder_callstack(recorder, importer->stack.items, importer->stack.count,
                              &sample->callstack) &&
           recorder_sample(recorder, sample);
}

static bool read_lines(struct importer *importer, const struct input_file *file)
{
    struct text_lines *lines = &importer->lines;
    for (struct span text; text_lines_next(lines, &text);) {
        struct folded_line line;
        if (is_comment(text))
            continue;
        bool is_valid = parse_line(text, &line);
        if (lines->is_unfinished && (!is_valid || text_lines_are_cut(lines)))
            return sampling_cut(file);
        if (!is_valid)
            text_lines_skip(lines);
        else if (!add_line(importer, line))
            return false;
    }
    return true;
}

static bool check_one_count(const struct input_file *file, struct recorder *recorder)
{
    struct preview preview = {0};
    if (!text_lines_preview(stream_peek_exactly(file->stream, IMPORT_HEAD_BYTES), look_at_line,
                            &preview))
        return false;
    return preview.with_two_counts < preview.stacks ||
           sampling_refuse(file, recorder, T2P_ERROR_BAD_INPUT,
                           "is folded stacks with two counts on each line, as difffolded.pl "
                           "writes; give the two original files to `trace_to_text diff`");
}

bool folded_import(const struct input_file *file, struct recorder *recorder)
{
    struct importer importer = {.recorder = recorder, .sample.cpu = NO_INDEX};
    bool ok = check_one_count(file, recorder) && text_lines_open(&importer.lines, file->stream) &&
              read_lines(&importer, file) &&
              text_lines_finish(&importer.lines, file, recorder,
                                "frames joined by ';', a space and a count such as 1234") &&
              (importer.first_rounded_line == 0 ||
               recorder_warn(recorder, ABOUT_SAMPLES,
                             "counts with a fraction, as on line %" PRIu64 ", are rounded to whole "
                             "numbers; multiply them first if the fractions matter",
                             importer.first_rounded_line));
    text_lines_close(&importer.lines);
    string_pool_free(&importer.frame_texts);
    free(importer.frame_ids.items);
    free(importer.stack.items);
    return ok;
}
