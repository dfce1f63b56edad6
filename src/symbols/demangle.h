/* Turns C++ and Rust linkage names into what the programmer wrote. */
#ifndef SYMBOLS_DEMANGLE_H
#define SYMBOLS_DEMANGLE_H

#include "base/buffer.h"

/* Appends the demangled name, or `name` itself if it is not a mangled one. Thread-safe. */
void demangle_append(struct buffer *out, const char *name);

#endif
