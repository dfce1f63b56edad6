/* A user's POSIX extended regular expression, with pprof's \d, (?:...) and leading (?i). */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include <regex.h>

#include "base/error.h"

struct pattern {
    const char *text;
    regex_t compiled;
    bool has_matched;
    bool has_failed; /* memory ran out, so a match may have been missed */
};

/* `text` is borrowed, and `option` is for the message. Free the pattern only after a success. */
bool pattern_compile(struct pattern *pattern, const char *option, const char *text,
                     struct error *error);
void pattern_free(struct pattern *pattern);

bool pattern_matches(struct pattern *pattern, const char *text);

#endif
