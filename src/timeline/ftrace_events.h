/* Turns bundles of ftrace events into records that are sorted by time.
 *
 * A record is three varints (its kind, its CPU and its thread) and then the event's own message. In
 * place of that, a compact event has four more varints, as in struct compact_event. The record of
 * a repeat is a struct repeat_record. */
#ifndef TIMELINE_FTRACE_EVENTS_H
#define TIMELINE_FTRACE_EVENTS_H

#include "timeline/recording.h"

enum {
    MAX_CPUS = 1 << 13,
    MAX_FTRACE_EVENT_BYTES = 256 << 10 /* the kernel's own limit is a page of its buffer */
};

/* From KIND_OF_FIRST_FIELD on, a kind is the index of a field of FtraceEvent in the schema. From
 * KIND_OF_FIRST_NUMBER on, it is the number of a field that the trace may yet describe. */
enum {
    KIND_REPEAT,
    KIND_COMPACT_SWITCH,
    KIND_COMPACT_WAKING,
    KIND_OF_FIRST_FIELD,
    KIND_OF_FIRST_NUMBER = KIND_OF_FIRST_FIELD + SCHEMA_MAX_FIELDS
};

struct repeat_record {
    uint8_t kind;
    uint8_t cpu; /* events of later CPUs take the ordinary way */
    uint16_t index;
};

struct compact_event {
    uint64_t tid; /* that runs next, or is woken */
    uint64_t priority;
    uint64_t name;         /* an index of threads.names */
    uint64_t state_or_cpu; /* of the thread that stops; or where the woken one is to run */
};

static inline struct compact_event compact_event_of(struct span bytes)
{
    struct cursor cursor = cursor_over(bytes);
    struct compact_event event = {0};
    cursor_varint(&cursor, &event.tid);
    cursor_varint(&cursor, &event.priority);
    cursor_varint(&cursor, &event.name);
    cursor_varint(&cursor, &event.state_or_cpu);
    return event;
}

bool ftrace_read_bundle(struct recording *recording, const struct packet_context *context,
                        struct span bytes);

/* Call it after the last bundle. */
bool ftrace_finish(struct recording *recording);

#endif
