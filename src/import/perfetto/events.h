/* The events that trigger callstack samples, and what one sample of each weighs. */
#ifndef IMPORT_PERFETTO_EVENTS_H
#define IMPORT_PERFETTO_EVENTS_H

#include "store/recorder.h"
#include "trace.pb.h"

/* What a sequence's defaults say of its samples. */
struct sample_defaults {
    uint32_t event; /* of a PerfSample; NO_INDEX until it is known */
    int64_t weight; /* of each PerfSample, or WEIGHT_FROM_COUNTER */
    /* Of a StackSample, as strings. */
    uint32_t source;
    uint32_t counter; /* a SampleCounter message */
};

/* The kernel varies the period to keep up a frequency, so only the counter knows the weight. */
enum {
    WEIGHT_FROM_COUNTER = -1
};

#define NO_SAMPLE_DEFAULTS ((struct sample_defaults){.event = NO_INDEX, .weight = 1})

bool events_read_defaults(struct recorder *recorder, const TracePacketDefaults *message,
                          struct sample_defaults *defaults);

/* The event of a PerfSample. */
bool events_find_default(struct recorder *recorder, struct sample_defaults *defaults,
                         uint32_t *event);

/* The event of a StackSample. `counter` is NULL if the trace describes none. */
bool events_find_counter(struct recorder *recorder, struct sample_defaults *defaults,
                         const SampleCounter *counter, bool has_weight, uint32_t *event);

/* The event of Chrome's samples. */
bool events_find_wall_clock(struct recorder *recorder, uint32_t *event);

#endif
