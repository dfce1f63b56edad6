/* A demangled C++ or Rust name without its return type, template arguments and parameters. */
#ifndef ANALYSIS_BARE_NAME_H
#define ANALYSIS_BARE_NAME_H

#include <stdbool.h>
#include <stddef.h>

struct bare_name {
    char text[256]; /* a longer one is cut */
    size_t size;
    size_t scope_at; /* where the innermost class or namespace starts */
    size_t last_at;  /* where the last part starts */
    bool has_parameters;
    bool is_in_template;
};

/* Any text is safe to give. */
void bare_name_parse(struct bare_name *bare, const char *name);

#endif
