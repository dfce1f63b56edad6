/* Decodes a sample, and the few fields of one that end the kernel's other records. */
#ifndef IMPORT_PERF_DATA_SAMPLE_FIELDS_H
#define IMPORT_PERF_DATA_SAMPLE_FIELDS_H

#include "import/perf_data/events.h"
#include "import/perf_data/tasks.h"

enum {
    BRANCH_BYTES = 24 /* from, to and flags */
};

struct sample_fields {
    uint64_t ip; /* 0 if it has none */
    uint64_t time;
    uint64_t period;
    struct task_ids task;
    uint32_t cpu;
    struct span chain;     /* 64-bit addresses and contexts, from the leaf */
    struct span lbr_calls; /* branches, the latest first, with `--call-graph lbr` */
    /* Values that each have an id after them, if the sample read a group of counters. */
    struct span counters;
    size_t counter_bytes;
    bool has_raw_stack; /* bytes of the user's stack, for unwinding with DWARF */
};

/* False if the body is too short for the event's fields. */
bool sample_fields_decode(const struct event *event, struct span body,
                          struct sample_fields *sample);

/* Gives only `time` and `task`. */
void sample_fields_decode_trailer(const struct event *event, struct span body,
                                  struct sample_fields *sample);

#endif
