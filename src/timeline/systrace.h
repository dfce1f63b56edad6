/* Writes a recording's kernel events in time order, under ftrace's header. */
#ifndef TIMELINE_SYSTRACE_H
#define TIMELINE_SYSTRACE_H

#include "timeline/recording.h"

enum systrace_form {
    SYSTRACE_PLAIN,
    SYSTRACE_COMPRESSED,
    SYSTRACE_IN_JSON /* as the contents of a string */
};

bool systrace_write(struct recording *recording, enum systrace_form form, struct error *error);

#endif
