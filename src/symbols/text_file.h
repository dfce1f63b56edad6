/* Reads the text formats (R8 maps, Breakpad files, kallsyms) a line at a time, however they were
 * saved. */
#ifndef SYMBOLS_TEXT_FILE_H
#define SYMBOLS_TEXT_FILE_H

#include <stdio.h>

#include "base/error.h"
#include "base/words.h"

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

#endif
