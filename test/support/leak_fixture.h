/* Makes heaps whose sites follow a plan, and has leaks judge them. */
#ifndef TEST_SUPPORT_LEAK_FIXTURE_H
#define TEST_SUPPORT_LEAK_FIXTURE_H

#include "analysis/leak_search.h"
#include "support/analysis_fixture.h"

enum {
    PID = 7,
    INTERVAL_BYTES = 4096,
    KIB = 1024,
    MIB = 1024 * 1024,
    MOST_SITES = 200,
};

static const int64_t SECOND_NS = 1000000000;

/* A heap of dumps that are a second apart. Its first site only churns. */
struct heap_plan {
    uint32_t pid;
    const char *name;
    uint64_t stacks[MOST_SITES], allocated[MOST_SITES], freed[MOST_SITES];
    size_t site_count;
    int64_t dumps;
};

#define KIBS(...) (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__}))

struct result {
    struct analysis analysis;
    struct request request;
    struct leak_search search;
    const struct judged_heap *heap; /* the first */
};

size_t plan_site(struct heap_plan *plan, const char *frames);
struct heap_plan plan_heap(uint32_t pid, const char *name);
void set_live(struct heap_plan *plan, size_t site, int64_t kib);
void dump_with(struct heap_plan *plan, uint64_t churned_kib, struct span fields);
void dump(struct heap_plan *plan, uint64_t churned_kib);

/* Against 100 KiB/s, and with two stacks. The request's filter may be set. */
enum t2p_verdict judge(struct result *result);
void forget(struct result *result);
void assert_verdict(enum t2p_verdict verdict, const char *reason);
const char *function_of(const struct result *result, uint32_t site);

#endif
