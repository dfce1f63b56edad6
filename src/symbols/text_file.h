/* Reads the text formats (R8 maps, Breakpad files, kallsyms) a line at a time, however they were
 * saved, and splits lines into words. */
#ifndef SYMBOLS_TEXT_FILE_H
#define SYMBOLS_TEXT_FILE_H

#include <stdio.h>

#include "base/error.h"
#include "base/span.h"

enum {
    TEXT_MAX_LINE_BYTES = 1 << 20
};

struct text_file {
    FILE *stream;
    const char *name;   /* for messages */
    size_t line_number; /* of the line last read, from 1 */
};

/* `line` is not blank, has no white space at its end, and lasts until the function returns. */
typedef bool line_fn(void *context, struct span line, struct error *error);

/* `what` names the kind of file for a message, as in "the R8 map". */
bool text_file_open(struct text_file *file, const char *path, const char *what,
                    struct error *error);
void text_file_close(struct text_file *file);

/* Passes each line to `take`, until the end of the file or the first failure. */
bool text_file_read(struct text_file *file, line_fn *take, void *context, struct error *error);

/* Fails, naming the file and the line last read. */
bool text_file_reject(const struct text_file *file, const char *problem, struct error *error);

static inline bool is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

struct span trim_blanks(struct span text);

/* Takes the first word off `rest`, with the blanks around it. Empty if there is none. */
struct span take_word(struct span *rest);

/* Takes what precedes the first `separator` off `rest`, and the separator too. False, with
 * `rest` unchanged, if there is none. */
bool take_until(struct span *rest, char separator, struct span *before);

/* False unless the word is all digits of the base, 10 or 16, and fits. */
bool parse_number(struct span word, unsigned base, uint64_t *value);

static inline bool word_is(struct span word, const char *text)
{
    return span_equals(word, span_of_text(text));
}

/* Shortens the word by `ending`, if it has it. */
bool drop_ending(struct span *word, const char *ending);

#endif
