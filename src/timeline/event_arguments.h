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

/* Keeps the metadata of a ChromeEventBundle. Of several with one name, the first stays. */
bool event_arguments_add_metadata(struct recording *recording, struct span bundle);

#endif
