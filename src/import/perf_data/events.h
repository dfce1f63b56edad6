/* The events that were recorded. Each says which fields its records have. */
#ifndef IMPORT_PERF_DATA_EVENTS_H
#define IMPORT_PERF_DATA_EVENTS_H

#include "import/perf_data/layout.h"
#include "store/recorder.h"

/* The parts of a perf_event_attr that matter here. */
struct event {
    uint32_t type;
    uint64_t config;
    uint64_t rate; /* a period, or with ATTR_FREQUENCY samples a second */
    uint64_t sample_fields;
    uint64_t read_fields;
    uint64_t flags;
    uint64_t branch_fields;
    uint64_t user_registers;
    uint32_t name; /* the recorder's string; empty unless the file gives one */
};

/* The kernel gives an event an id on each CPU or thread. */
struct event_id {
    uint64_t key;
    uint32_t event;
};

struct events {
    struct recorder *recorder;
    ARRAY(struct event) list;
    struct table ids;
    struct table counters; /* their last values */
};

void events_init(struct events *events, struct recorder *recorder);
void events_free(struct events *events);

/* `ids` holds 64-bit numbers. */
bool events_add(struct events *events, struct span attr, struct span ids);
bool events_add_id(struct events *events, uint64_t id, uint64_t event);

bool events_name(struct events *events, size_t event, struct span name);
bool events_name_by_config(struct events *events, uint64_t type, uint64_t config, struct span name);

/* The event that a record of the kernel's belongs to, or NO_INDEX. */
uint32_t events_find(const struct events *events, const struct record *record);

/* Takes a counter's value from a sample, and gives its event and what it has gained since the last.
 * An unknown counter gains nothing. */
bool events_read_counter(struct events *events, uint64_t id, uint32_t tid, uint64_t value,
                         uint32_t *event, uint64_t *gain);

static inline bool event_is_clock(const struct event *event)
{
    return event->type == TYPE_SOFTWARE && event->config <= SOFTWARE_TASK_CLOCK;
}

/* The weight of a sample that does not state its own; 0 if there is no telling. */
uint64_t event_usual_weight(const struct event *event);

bool events_record(struct events *events, uint32_t event, uint32_t *id);

#endif
