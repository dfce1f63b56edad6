/* Rewrites a C++ linkage name without the parts that libiberty cannot show. Clang 18 and later
 * mangle constraints and the kinds of template parameters too, and Debian 12's libiberty gives up
 * on any name that has one. */
#ifndef SYMBOLS_MANGLED_NAME_H
#define SYMBOLS_MANGLED_NAME_H

#include "base/buffer.h"

enum mangled_detail {
    MANGLED_KEEP_TYPES, /* those that do not depend on a part that is left out */
    MANGLED_NAME_ONLY,  /* no template argument and no parameter */
};

/* Appends the simpler name, in which "..." stands for a type that is left out. `*lost_parameters`
 * tells whether the function's parameters are. False if `name` is not mangled. */
bool mangled_name_simplify(const char *name, enum mangled_detail detail, struct buffer *out,
                           bool *lost_parameters);

#endif
