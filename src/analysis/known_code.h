/* The profilers, allocators and runtimes that can be told by their names. */
#ifndef ANALYSIS_KNOWN_CODE_H
#define ANALYSIS_KNOWN_CODE_H

#include "analysis/roles.h"

struct library_traits known_library(const char *path);

/* `name` is demangled, and `file` is "" if unknown. */
enum role known_native_function(const char *name, const char *file);

enum role known_java_function(const char *name);

/* Android's own Java code, and the libraries that nearly every app carries. */
bool known_as_platform_java(const char *name);

#endif
