/* --focus and --ignore, with pprof's meaning: a stack is kept if one of its frames matches the
 * first and none matches the second. A frame matches by a function's name, a source file or its
 * library's path. */
#ifndef PROFILE_FOCUS_H
#define PROFILE_FOCUS_H

#include "profile/profile.h"

/* Zeroed, it keeps every stack. */
struct focus {
    uint8_t *of_location;  /* which of the two match it */
    bool *keeps_callstack; /* NULL if there is no pattern */
    bool needs_match;
    bool is_focus_unmatched; /* it is given, and matches no frame of the trace */
    bool is_ignore_unmatched;
};

/* Free the focus even after a failure. */
bool focus_build(struct focus *focus, const struct trace *trace, const struct filter *filter,
                 struct error *error);
void focus_free(struct focus *focus);

static inline bool focus_keeps(const struct focus *focus, uint32_t callstack)
{
    return !focus->keeps_callstack || focus->keeps_callstack[callstack];
}

/* Takes the other stacks' samples out of one of the trace's profiles. A tree keeps a sample for
 * each node, so there they become zero. False if memory runs out. */
bool focus_apply(const struct focus *focus, struct profile *profile);

#endif
