/* Names that fit in a table. */
#ifndef ANALYSIS_SHORT_NAMES_H
#define ANALYSIS_SHORT_NAMES_H

#include "base/buffer.h"

/* A long C++ or Rust name gets "..." in its brackets, and a long list of Java methods keeps the
 * app's first two. */
void short_function_append(struct buffer *out, const char *name);

/* The file's name without its folder. Every app has a base.apk, so that is under its package. */
void short_library_append(struct buffer *out, const char *path);

/* What stands for a library's frames that have no name: "[libz.so]". */
void short_unnamed_append(struct buffer *out, const char *path);

#endif
