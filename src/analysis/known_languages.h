/* The runtimes and standard libraries of the languages beside C++ and Java that compile to native
 * code: Rust, Swift, Dart, Kotlin/Native, and C# under IL2CPP. */
#ifndef ANALYSIS_KNOWN_LANGUAGES_H
#define ANALYSIS_KNOWN_LANGUAGES_H

#include "analysis/roles.h"

/* ROLE_ALLOCATOR or ROLE_RUNTIME, or ROLE_PROGRAM for a function that is none of theirs. `name` is
 * demangled if it is Rust's or C++'s, and `file` is "" if unknown. */
enum role known_language_function(const char *name, const char *file);

#endif
