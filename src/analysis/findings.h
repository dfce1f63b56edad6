/* Sorts the sites of a heap by how they behave. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "analysis/work.h"

enum behavior {
    BEHAVIOR_LEAK,
    BEHAVIOR_SUSPECT, /* it grows, but only a little, ever more slowly, or only of late */
    BEHAVIOR_TRANSIENT,
    BEHAVIOR_ONE_TIME,
    BEHAVIOR_CHURN,
    BEHAVIOR_COUNT,
};

/* Some of a heap's growing stacks, the fastest first. */
struct stack_range {
    uint32_t first, count;
};

struct finding {
    uint32_t site;
    uint32_t series; /* in the growth */
    enum behavior behavior;
    struct pace pace;
    int64_t bytes_per_second; /* 0 unless it is a leak or a suspect */
    int64_t first_bytes;      /* live, like the next four */
    int64_t peak_bytes;
    int64_t last_bytes;
    int64_t largest_rise; /* from one dump to the next */
    int64_t deepest_fall; /* from any earlier dump */
    int64_t allocated_bytes;
    int64_t allocated_count;
    struct stack_range stacks;
    /* For a leak or a suspect in a Java heap whose graphs are known; otherwise NULL and 0. */
    const struct class_growth *java;
    int64_t blamed_bytes;
    int64_t blamed_per_second; /* which ranks it */
};

typedef ARRAY(struct finding) finding_array;

struct finding_span {
    const struct finding *items;
    size_t count;
};

/* Fills an empty array with a finding for each site: in the order of their behaviors, and then the
 * worst first. False if memory runs out. */
bool findings_build(finding_array *findings, const struct growth *growth, const struct work *work);

void findings_sort(finding_array *findings);

struct finding_span findings_of(const finding_array *findings, enum behavior behavior);

/* What ranks the findings of one behavior: bytes, or bytes a second. */
int64_t finding_weight(const struct finding *finding);

/* 0 in a Java heap. */
double finding_freed_bytes(const struct finding *finding);

/* A rate as it is shown. */
int64_t rate_rounded(double bytes_per_second);

#endif
