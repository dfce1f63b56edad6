/* Gives held samples to the recorder one by one. It is a part of held_samples.c. */
#ifndef IMPORT_HELD_RELEASE_H
#define IMPORT_HELD_RELEASE_H

#include "import/held_samples.h"

struct thread_state {
    bool is_recorded;
    bool is_off_cpu;
    uint32_t id;
    struct perf_sample switch_out;
};

struct event_state {
    bool is_recorded;
    uint32_t id;
};

/* Set the first three members and zero the rest. */
struct release {
    struct recorder *recorder;
    const struct held_meanings *meanings;
    index_array callstacks; /* by held stack */
    ARRAY(struct thread_state) threads;
    ARRAY(struct event_state) events;
    struct event_state off_cpu;
};

bool release_sample(struct release *release, const struct held_sample *held);

#endif
