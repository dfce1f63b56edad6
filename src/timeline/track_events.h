/* Turns track events into records that are sorted by time, and that need their sequence no more. */
#ifndef TIMELINE_TRACK_EVENTS_H
#define TIMELINE_TRACK_EVENTS_H

#include "timeline/recording.h"

enum event_id_kind {
    ID_NONE,
    ID_UNSCOPED,
    ID_LOCAL,
    ID_GLOBAL
};

enum flow_step {
    FLOW_STARTS,
    FLOW_PASSES, /* or starts, if it has not */
    FLOW_ARRIVES,
    FLOW_ENDS
};

struct flow_link {
    uint64_t id;
    uint64_t step;
};

/* The parts that follow a record's head, in this order. */
enum event_part {
    PART_CATEGORY,
    PART_NAME,
    PART_ID_SCOPE,
    PART_FLOWS,     /* struct flow_link each */
    PART_ARGUMENTS, /* members of a JSON object */
    PART_COUNT
};

/* Thread times and instruction counts are 0 where the event has none. */
struct event_head {
    uint64_t track_uuid;
    uint64_t id;
    int64_t duration_ns;
    int64_t thread_ns, thread_duration_ns;
    int64_t instructions, instruction_delta;
    double counter_value;
    uint32_t sizes[PART_COUNT];
    uint32_t trace;
    int32_t pid, tid; /* of its sequence, or those that it names itself */
    uint8_t type;     /* a TrackEventType, if it has no phase */
    uint8_t phase;    /* of a legacy event */
    uint8_t id_kind;
    uint8_t instant_scope;
    bool has_thread;
    bool is_on_thread_track; /* in place of the uuid 0 */
    bool has_duration;
    bool uses_async_times;
    bool binds_to_enclosing;
};

struct track_event {
    struct event_head head;
    struct span parts[PART_COUNT];
};

/* The parts point into the record. */
struct track_event track_event_of(struct span record);

bool track_events_read(struct recording *recording, const struct packet_context *context,
                       struct span bytes);

/* Places the events that waited for a clock snapshot. */
bool track_events_finish(struct recording *recording);

#endif
