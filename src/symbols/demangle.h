/* Turns C++ and Rust linkage names into what the programmer wrote. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include "base/buffer.h"

/* Appends the demangled name, or `name` itself if it is not a mangled one. What cannot be
 * demangled, or would make the result too long, is shown as "...". Thread-safe. */
void demangle_append(struct buffer *out, const char *name);

#endif
