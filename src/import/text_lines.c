#include "import/text_lines.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "import/sampling.h"
#include "trace/damage.h"

#define UTF8_MARK "\xef\xbb\xbf"

enum {
    LONGEST_UTF16_BYTES = 4
};

static size_t pull_utf16(struct stream *decoded, uint8_t *out, size_t size)
{
    struct text_lines *lines = decoded->source;
    char *to = (char *)out;
    size_t room = size;
    while (room == size && decoded->state == STREAM_OPEN) {
        struct span bytes = stream_peek(lines->input, LONGEST_UTF16_BYTES);
        union {
            const uint8_t *given;
            char *for_iconv;
        } from = {bytes.data};
        size_t left = bytes.size;
        bool is_invalid =
            iconv(lines->from_utf16, &from.for_iconv, &left, &to, &room) == SIZE_MAX &&
            errno == EILSEQ;
        if (left < bytes.size) {
            stream_consume(lines->input, bytes.size - left);
        } else if (is_invalid) {
            stream_consume(lines->input, 2);
            *to++ = '?';
            room--;
        } else if (left == 0 && lines->input->state == STREAM_ENDED) {
            decoded->state = STREAM_ENDED;
        } else {
            stream_starve(decoded, lines->input);
        }
    }
    return size - room;
}

bool text_lines_open(struct text_lines *lines, struct stream *input)
{
    *lines = (struct text_lines){.input = input, .text = input};
    struct span head = stream_peek(input, 2);
    if (!span_starts_with(head, "\xff\xfe") && !span_starts_with(head, "\xfe\xff"))
        return true;
    lines->from_utf16 = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)lines->from_utf16 == -1)
        return false;
    lines->decoded = (struct stream){.pull = pull_utf16, .source = lines};
    lines->text = &lines->decoded;
    return true;
}

void text_lines_close(struct text_lines *lines)
{
    if (lines->text == &lines->decoded)
        iconv_close(lines->from_utf16);
    stream_free(&lines->decoded);
}

/* The bytes before the next LF, and the LF. Fewer if there is none within the limit. */
static struct span peek_to_line_feed(struct text_lines *lines)
{
    for (;;) {
        struct span bytes = stream_peek(lines->text, lines->searched_bytes + 1);
        struct span unsearched = span_after(bytes, lines->searched_bytes);
        const uint8_t *found = memchr(unsearched.data, '\n', unsearched.size);
        lines->searched_bytes = found ? (size_t)(found - bytes.data) : bytes.size;
        if (found || unsearched.size == 0 || bytes.size > MAX_LINE_BYTES + 1)
            return (struct span){bytes.data, lines->searched_bytes + (found != NULL)};
    }
}

bool text_lines_next(struct text_lines *lines, struct span *line)
{
    struct span bytes = peek_to_line_feed(lines);
    if (bytes.size == 0)
        return false;
    const uint8_t *carriage_return = memchr(bytes.data, '\r', bytes.size);
    *line = (struct span){bytes.data, carriage_return ? (size_t)(carriage_return - bytes.data)
                                                      : lines->searched_bytes};
    lines->is_too_long = line->size > MAX_LINE_BYTES;
    if (lines->is_too_long)
        return false;
    lines->number++;
    lines->is_unfinished = line->size == bytes.size;

    /* A terminal on the way, as with `adb shell`, can add a second CR. */
    struct span ending = span_after(bytes, line->size);
    size_t size = span_starts_with(ending, "\r\n") || span_starts_with(ending, "\r\r\n")
                      ? bytes.size
                      : line->size + !lines->is_unfinished;
    stream_consume(lines->text, size);
    lines->searched_bytes -= size < lines->searched_bytes ? size : lines->searched_bytes;

    /* Files joined with cat have a mark at each seam. */
    if (span_starts_with(*line, UTF8_MARK))
        *line = span_after(*line, strlen(UTF8_MARK));
    while (line->size > 0 && is_blank(line->data[line->size - 1]))
        line->size--;
    return true;
}

void text_lines_skip(struct text_lines *lines)
{
    if (lines->skipped_count++ == 0)
        lines->first_skipped = lines->number;
}

bool text_lines_finish(const struct text_lines *lines, const struct input_file *file,
                       struct recorder *recorder, const char *expected)
{
    if (stream_has_fault(file->stream))
        return true;
    if (stream_has_fault(lines->text))
        return false;
    if (lines->is_too_long)
        return sampling_refuse(file, recorder, T2P_ERROR_LIMIT,
                               "has a line that is longer than the limit of %d MiB: line %" PRIu64,
                               MAX_LINE_BYTES >> 20, lines->number + 1);
    if (lines->skipped_count == 0)
        return true;
    struct buffer warning = {0};
    buffer_printf(&warning, "skipped line %" PRIu64 " of ", lines->first_skipped);
    place_describe(&warning, file->place);
    if (lines->skipped_count > 1)
        buffer_printf(&warning, " and %" PRIu64 " more", lines->skipped_count - 1);
    buffer_printf(&warning, ": expected %s; any samples there are missing", expected);
    return damage_tell(file->damage, &warning);
}

static bool has_control_bytes(struct span line)
{
    for (size_t i = 0; i < line.size; i++) {
        if (line.data[i] < '\t')
            return true;
    }
    return false;
}

bool text_lines_preview(struct span head,
                        void (*look)(void *context, struct span line, bool is_cut), void *context)
{
    struct stream stream = stream_over(head);
    struct text_lines lines;
    bool is_text = text_lines_open(&lines, &stream);
    for (struct span line; is_text && text_lines_next(&lines, &line);) {
        bool is_cut = lines.is_unfinished && head.size >= IMPORT_HEAD_BYTES;
        is_text = !has_control_bytes(line);
        if (is_text && (!is_cut || lines.number == 1))
            look(context, line, is_cut);
    }
    is_text = is_text && lines.text->state != STREAM_FAILED;
    text_lines_close(&lines);
    return is_text;
}
