/* Breakpad's text format for symbols, as dump_syms writes it. */
#ifndef SYMBOLS_BREAKPAD_H
#define SYMBOLS_BREAKPAD_H

#include "base/buffer.h"
#include "symbols/lookup.h"
#include "symbols/text_file.h"

/* Puts the path of a library's file under `directory` into `path`. False if there is none, or if
 * `path` has failed. `build_id` must be all hex digits. */
bool breakpad_find(const char *directory, const char *build_id, const char *library_name,
                   struct buffer *path);

/* Answers nothing unless the whole file is sound. */
bool breakpad_read(struct text_file *file, struct lookup *lookup, struct error *error);

#endif
