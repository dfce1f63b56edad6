/* Finds a library's Breakpad file. */
#ifndef SYMBOLS_FIND_BREAKPAD_H
#define SYMBOLS_FIND_BREAKPAD_H

#include "base/buffer.h"
#include "symbols/frame_table.h"

/* `place` is a folder or one file, and `build_id` is all hex digits. Gives SYMBOLS_NOT_FOUND, as
 * when `path` has failed, or else a file in `path` and one of these:
 * - SYMBOLS_FOUND, even for a malformed file, whose reader will tell what is wrong;
 * - SYMBOLS_OTHER_BUILD;
 * - SYMBOLS_UNREADABLE for an ELF or zip file. Gradle names its ELF symbols libx.so.sym too. */
enum symbol_search find_breakpad(const char *place, const char *build_id, const char *library_name,
                                 struct buffer *path);

#endif
