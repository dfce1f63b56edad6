/* Runs libiberty's demanglers within limits of time, stack and length. Through back-references a
 * name can double in length with every ten bytes. */
#ifndef SYMBOLS_BOUNDED_DEMANGLE_H
#define SYMBOLS_BOUNDED_DEMANGLE_H

#include "base/buffer.h"

enum {
    MAX_DEMANGLED_BYTES = 16 << 10
};

enum demangling {
    DEMANGLING_DONE,
    DEMANGLING_REFUSED,
    DEMANGLING_TOO_LONG, /* `out` holds the start */
};

/* These replace the contents of `out`, and mark it as failed if memory runs out. */
enum demangling demangle_rust(const char *mangled, struct buffer *out);
enum demangling demangle_cxx(const char *mangled, bool with_parameters, struct buffer *out);

#endif
