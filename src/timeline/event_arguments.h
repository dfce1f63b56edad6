/* Writes a track event's arguments as JSON: its debug annotations and its typed fields. */
#ifndef TIMELINE_EVENT_ARGUMENTS_H
#define TIMELINE_EVENT_ARGUMENTS_H

#include "timeline/recording.h"

enum {
    /* A few bytes can name a long interned string many times over. */
    MAX_EVENT_TEXT_BYTES = 64 << 20
};

/* Appends them as the members of an object. It stops soon after `out` passes the limit above. */
bool event_arguments_append(struct recording *recording, const struct sequence *sequence,
                            struct span event, struct buffer *out);

/* A name as the key of a member. It is valid until the next call, which is long enough: a key is
 * written before its value is read. */
const char *event_arguments_key(struct recording *recording, struct span name);

#endif
