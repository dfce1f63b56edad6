#include "import/perf_script/script_lines.h"

#include "base/words.h"
#include "store/rows.h"

enum {
    NANOSECOND_DIGITS = 9,
    NANOSECONDS = 1000000000,
    /* The kernel allows 15 bytes, and simpleperf shows an app's whole name. */
    MAX_COMM_WORDS = 16,
    PERIOD_COLUMNS = 10
};

static bool parse_id(struct span word, uint32_t *id)
{
    uint64_t number = UNKNOWN_TASK;
    bool ok = word_is(word, "-1") || (parse_number(word, 10, &number) && number <= INT32_MAX);
    *id = (uint32_t)number;
    return ok;
}

static bool parse_task(struct span word, struct script_header *header)
{
    struct span pid;
    uint32_t tid;
    bool has_pid = take_until(&word, '/', &pid);
    if (!parse_id(word, &tid) || (has_pid && !parse_id(pid, &header->pid)))
        return false;
    header->has_pid = has_pid;
    header->tid = tid;
    return true;
}

static bool parse_cpu(struct span word, struct script_header *header)
{
    uint32_t cpu;
    if (!span_starts_with(word, "[") || !drop_ending(&word, "]") ||
        !parse_id(span_after(word, 1), &cpu))
        return false;
    header->cpu = word.data[1] == '-' ? NO_INDEX : cpu;
    return true;
}

static bool parse_time(struct span word, struct script_header *header)
{
    struct span whole;
    uint64_t seconds, fraction;
    if (!drop_ending(&word, ":") || !take_until(&word, '.', &whole) ||
        word.size > NANOSECOND_DIGITS || !parse_number(whole, 10, &seconds) ||
        !parse_number(word, 10, &fraction))
        return false;
    for (size_t digits = word.size; digits < NANOSECOND_DIGITS; digits++)
        fraction *= 10;
    header->has_time = true;
    /* `perf record --off-cpu` gives its samples a time that is past all others. */
    header->time_ns =
        seconds < INT64_MAX / NANOSECONDS ? (int64_t)(seconds * NANOSECONDS + fraction) : NO_TIME;
    return true;
}

static bool parse_period(struct span word, struct script_header *header)
{
    uint64_t period;
    header->has_period = parse_number(word, 10, &period) && period <= INT64_MAX;
    header->period = header->has_period ? (int64_t)period : 1;
    return header->has_period;
}

static bool parse_event(struct span word, struct script_header *header)
{
    if (!drop_ending(&word, ":") || word.size == 0 || word.data[0] <= '9')
        return false;
    header->event = word;
    return true;
}

/* Takes the next word off header->rest if it is such a field. */
static bool take_field(struct script_header *header,
                       bool (*parse)(struct span word, struct script_header *header))
{
    struct span rest = header->rest;
    if (!parse(take_word(&rest), header))
        return false;
    header->rest = rest;
    return true;
}

/* Whether the next word of the line, with the blanks before it, is as wide as perf pads a period.
 * Where no time stands between them, only this tells a period from a tid or a number in a name. */
static bool is_period_wide(struct span line, struct span rest)
{
    struct span word = take_word(&rest);
    const uint8_t *start = word.data;
    while (start > line.data && is_blank(start[-1]))
        start--;
    return word.size > 0 && word.data + word.size - start >= PERIOD_COLUMNS + (start > line.data);
}

/* Whether any of the fields after the name stands at the start of `rest`, a part of the line. */
static bool parse_fields(struct span line, struct span rest, struct script_header *header)
{
    *header = (struct script_header){
        .cpu = NO_INDEX, .period = 1, .event = span_of_text(""), .rest = rest};
    bool has_task = take_field(header, parse_task);
    bool has_cpu = take_field(header, parse_cpu);
    bool has_time = take_field(header, parse_time);
    if (has_task && !header->has_pid && !has_cpu && !has_time && is_period_wide(line, rest)) {
        header->tid = 0;
        header->rest = rest;
    }
    struct span after_time = header->rest;
    if (has_time || is_period_wide(line, header->rest))
        take_field(header, parse_period);
    if (!take_field(header, parse_event) && header->rest.size > 0) {
        /* Any number was the address of a frame. */
        header->has_period = false;
        header->period = 1;
        header->rest = after_time;
    }
    return has_task || has_cpu || has_time;
}

/* A name can hold spaces and digits, so it ends at the first word from which the rest parses. */
static bool find_fields(struct span line, bool is_bare, struct script_header *header)
{
    struct span rest = skip_blanks(line), comm = {rest.data, 0};
    for (int words = 0; words <= MAX_COMM_WORDS && rest.size > 0; words++) {
        if (parse_fields(line, rest, header) &&
            (is_bare ? header->rest.size == 0 : header->has_time || header->event.size > 0)) {
            header->comm = comm;
            return true;
        }
        struct span word = take_word(&rest);
        comm.size = (size_t)(word.data - comm.data) + word.size;
    }
    return false;
}

bool script_header_parse(struct span line, struct script_header *header)
{
    return find_fields(line, false, header);
}

bool script_bare_header_parse(struct span line, struct script_header *header)
{
    return line.size > 0 && !is_blank(line.data[0]) && find_fields(line, true, header);
}

/* Both a C++ name and a path can hold parentheses, as in "f(int) (/tmp/a (deleted))". */
static bool take_path(struct span *text, struct span *path)
{
    if (text->size == 0 || text->data[text->size - 1] != ')')
        return false;
    size_t at = text->size, depth = 0;
    do {
        at--;
        depth += text->data[at] == ')';
        depth -= text->data[at] == '(';
    } while (at > 0 && depth > 0);
    if (depth > 0 || (at > 0 && !is_blank(text->data[at - 1])))
        return false;
    *path = (struct span){text->data + at + 1, text->size - at - 2};
    while (at > 0 && is_blank(text->data[at - 1]))
        at--;
    text->size = at;
    return true;
}

/* Drops `mark` and the hex digits after it from the end of the text. */
static bool drop_offset(struct span *text, const char *mark)
{
    struct span before = *text;
    uint64_t digit;
    while (before.size > 0 && parse_number(span_after(before, before.size - 1), 16, &digit))
        before.size--;
    if (before.size == text->size || !drop_ending(&before, mark))
        return false;
    *text = before;
    return true;
}

static bool is_unknown(struct span symbol)
{
    return word_is(symbol, "[unknown]") || word_is(symbol, "unknown") ||
           (drop_ending(&symbol, "]") && drop_offset(&symbol, "[+"));
}

bool script_frame_parse(struct span line, struct script_frame *frame)
{
    *frame = (struct script_frame){.path = span_of_text("")};
    if (!parse_number(take_word(&line), 16, &frame->address))
        return false;
    frame->has_path = take_path(&line, &frame->path);
    frame->is_inlined = word_is(frame->path, "inlined");
    drop_offset(&frame->path, "+0x");
    if (frame->is_inlined || is_unknown(frame->path))
        frame->path.size = 0;
    drop_offset(&line, "+0x");
    frame->symbol = (struct span){line.data, is_unknown(line) ? 0 : line.size};
    return true;
}
