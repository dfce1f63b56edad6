/* One event of Chrome's trace event format. */
#ifndef TIMELINE_CHROME_EVENT_H
#define TIMELINE_CHROME_EVENT_H

#include "timeline/track_events.h"

/* What is zero or absent is left out, but for the first six members. */
struct chrome_event {
    char phase;
    int64_t ns;
    int32_t pid, tid;
    struct span category, name;
    struct span arguments[2]; /* members of an object: those of a slice's beginning and end */

    char instant_scope;
    enum event_id_kind id_kind;
    uint64_t id;
    bool has_plain_id; /* a number, where others are strings of hex */
    struct span id_scope;
    bool binds_to_enclosing;

    bool has_duration;
    int64_t duration_ns;
    int64_t thread_ns, thread_duration_ns;
    int64_t instructions, instruction_delta;
    bool uses_async_times;
};

/* Appends it as one line, without a newline. */
void chrome_event_append(struct buffer *out, const struct chrome_event *event);

#endif
