/* Finds a library's Breakpad file. */
#ifndef SYMBOLS_FIND_BREAKPAD_H
#define SYMBOLS_FIND_BREAKPAD_H

#include "base/buffer.h"
#include "symbols/frame_table.h"

/* `place` is a folder or one file, and `build_id` is all hex digits. Gives SYMBOLS_FOUND or
 * SYMBOLS_OTHER_BUILD with the file in `path`, or SYMBOLS_NOT_FOUND, as when `path` has failed. */
enum symbol_search find_breakpad(const char *place, const char *build_id, const char *library_name,
                                 struct buffer *path);

#endif
