/* The lines of a text input, whether they end in LF, CRLF or CR, in UTF-8 or marked UTF-16. */
#ifndef IMPORT_TEXT_LINES_H
#define IMPORT_TEXT_LINES_H

#include <iconv.h>

#include "base/words.h"
#include "import/formats.h"

enum {
    MAX_LINE_BYTES = 16 << 20
};

/* It must not move. */
struct text_lines {
    uint64_t number;    /* of the last line, from 1 */
    bool is_unfinished; /* the last line had no line break */
    bool is_too_long;   /* the next line is, and reading has stopped */

    struct stream *input;
    struct stream *text; /* `input` or `decoded` */
    struct stream decoded;
    iconv_t from_utf16;
    size_t searched_bytes; /* the next so many bytes are known to hold no LF */
    uint64_t skipped_count;
    uint64_t first_skipped;
};

/* False if memory runs out. Close it either way. */
bool text_lines_open(struct text_lines *lines, struct stream *input);
void text_lines_close(struct text_lines *lines);

/* The line has no blanks at its end, and lasts until the next call. False at the end. */
bool text_lines_next(struct text_lines *lines, struct span *line);

/* Whether the input is known to go on beyond its last byte, as in a container that is cut off. */
static inline bool text_lines_are_cut(const struct text_lines *lines)
{
    return lines->text->state == STREAM_CUT;
}

/* Notes that the last line means nothing in this format. */
void text_lines_skip(struct text_lines *lines);

/* Refuses a line that is too long, and warns of skipped ones. `expected` says what a line is. */
bool text_lines_finish(const struct text_lines *lines, const struct input_file *file,
                       struct recorder *recorder, const char *expected);

/* Gives each line of a file's first bytes to `look`. The last may be only the start of a line, and
 * is then given only if it is the first. False if the bytes are not text. */
bool text_lines_preview(struct span head,
                        void (*look)(void *context, struct span line, bool is_cut), void *context);

#endif
