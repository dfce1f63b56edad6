/* Writes a perf.data record by record, as the made trace of made_trace.h. */
#ifndef TEST_SUPPORT_MADE_PERF_DATA_H
#define TEST_SUPPORT_MADE_PERF_DATA_H

#include "import/perf_data/layout.h"
#include "support/made_trace.h"

/* Little-endian numbers, and text with its NUL. */
#define U64(...) made_integers(8, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)
#define U32(...) made_integers(4, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)
#define U16(...) made_integers(2, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}) / 8)

struct span made_integers(size_t width, const uint64_t *values, size_t count);
struct span made_text(const char *text);

/* What perf_sample and the other records below take an event's fields to be. */
enum {
    USUAL_FIELDS = SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_PERIOD | SAMPLE_CALLCHAIN
};

struct made_event {
    uint32_t type;
    uint64_t config, rate, sample_fields, read_fields, flags, branch_fields;
    uint64_t id;
};

#define CPU_CLOCK                                                                  \
    ((struct made_event){TYPE_SOFTWARE, SOFTWARE_CPU_CLOCK, 1000, USUAL_FIELDS, 0, \
                         ATTR_SAMPLE_ID_ALL})

struct span perf_record(uint32_t type, uint16_t misc, struct span body);
struct span perf_attr_record(struct made_event event);

/* `chain` begins with a context, and then the ip. The period is 1000. */
struct span perf_sample(uint64_t time, uint32_t pid, uint32_t tid, struct span chain);

/* With the task and the time after its body. */
struct span perf_change(uint32_t type, uint16_t misc, uint64_t time, uint32_t pid,
                        struct span body);
struct span perf_mmap(uint64_t time, uint32_t pid, uint64_t start, uint64_t size, uint64_t offset,
                      const char *path);
struct span perf_comm(uint64_t time, uint32_t pid, uint32_t tid, const char *name, uint16_t misc);
struct span perf_fork(uint64_t time, uint32_t parent, uint32_t pid, uint32_t tid);

struct span perf_pipe(struct made_event event, struct span records);

struct made_section {
    unsigned feature;
    struct span bytes;
};

/* The sections are in the order of their features, and end with one of feature 0. */
struct span perf_file(const struct made_event *events, size_t event_count, struct span records,
                      const struct made_section *sections);

#endif
