/* Writes a trace packet by packet and converts it. All memory lasts until the test ends. */
#ifndef TEST_SUPPORT_MADE_TRACE_H
#define TEST_SUPPORT_MADE_TRACE_H

#include "support/naming_fixture.h"
#include "support/reading.h"
#include "trace.pb.h"

int made_set_up(void **state);
int made_tear_down(void **state);

#define MADE_TEST(test) cmocka_unit_test_setup_teardown(test, made_set_up, made_tear_down)

/* Encoded fields. */
#define NUMBER(message, field, value) made_number(message##_##field##_tag, value)
#define TEXT(message, field, text) made_bytes(message##_##field##_tag, span_of_text(text))
#define NESTED(message, field, ...) made_bytes(message##_##field##_tag, FIELDS(__VA_ARGS__))
#define FIELDS(...) made_joined((struct span[]){__VA_ARGS__, {NULL, 0}})

struct span made_number(uint32_t field_number, uint64_t value);
struct span made_bytes(uint32_t field_number, struct span bytes);
struct span made_joined(const struct span *parts);

/* The trace so far, until more is added. */
struct span made_trace(void);

void add_bytes(struct span bytes);

/* These add to the trace, on one sequence that starts with a clear. */
void add_packet(int64_t time_ns, struct span fields);
void add_snapshot(uint32_t clock_id, uint64_t clock_ns, uint64_t boot_ns);
void add_process(uint32_t pid, const char *name);
void add_thread(uint32_t pid, uint32_t tid, const char *name);
void add_perf_sample(int64_t time_ns, uint32_t pid, uint32_t tid, uint64_t stack);
void add_dump(int64_t time_ns, uint32_t pid, const char *heap, struct span fields);

/* `frames` is "root;...;leaf", where a frame is NAME or NAME@PATH. Returns the callstack's iid.
 * Each frame has its own mapping, from 0x10000 to 0x20000, and a rel_pc of 0x100. */
uint64_t add_stack(const char *frames);

/* A field for add_dump. Its counts are a tenth of its bytes. */
struct span heap_sample(uint64_t stack, uint64_t allocated_bytes, uint64_t freed_bytes);

struct outcome {
    enum t2p_status status;
    const char *said;  /* the warnings and the error, a line each */
    const char *names; /* of the files, each followed by a space */
    const char *text;  /* the profiles, each followed by '|' */
    struct span last;  /* the last profile */
};

/* The arguments are initializers of t2p_options. */
#define CONVERT(...) made_convert((struct t2p_options){__VA_ARGS__}, 0, MADE_SOURCE)
#define FOLD_FROM(source, ...) made_convert((struct t2p_options){__VA_ARGS__}, T2P_FOLDED, source)
#define FOLD(...) FOLD_FROM(MADE_SOURCE, __VA_ARGS__)
#define MADE_SOURCE ((struct byte_source){.left = made_trace()})

struct outcome made_convert(struct t2p_options options, uint32_t more_flags,
                            struct byte_source source);

#endif
