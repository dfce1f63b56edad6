/* Which Android package a file belongs to. */
#ifndef SYMBOLS_PACKAGE_H
#define SYMBOLS_PACKAGE_H

#include "base/span.h"

/* Empty if the path does not tell. The result is static or a part of `path`. */
struct span package_of_path(const char *path);

#endif
