/* The profilers, allocators and runtimes that can be told by their names. */
#ifndef ANALYSIS_KNOWN_CODE_H
#define ANALYSIS_KNOWN_CODE_H

#include "analysis/roles.h"

struct library_traits known_library(const char *path);

/* `name` is demangled, and `file` is "" if unknown. */
enum role known_native_function(const char *name, const char *file);

/* A Java name can list several methods. It is the runtime's, or the platform's, only if all are. */
enum role known_java_function(const char *name, const char *file);

/* For a frame whose library does not say what language it is in. */
bool looks_like_java_method(const char *name);

/* Android's own Java code, and the libraries that nearly every app carries. */
bool known_as_platform_java(const char *name);
bool known_as_platform_method(struct span method);

/* Takes the first method off a Java name. `*rest` becomes NULL after the last. */
struct span take_alternative(const char **rest);

#endif
