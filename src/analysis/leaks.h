/* Sorts the sites of a heap by how they behave. trace_to_text-analysis(7) gives the rule. */
#ifndef ANALYSIS_LEAKS_H
#define ANALYSIS_LEAKS_H

#include "analysis/growth.h"

enum {
    LEAKS_LEAST_DUMPS = 5
};

enum behavior {
    BEHAVIOR_LEAK,
    BEHAVIOR_SUSPECT, /* still growing at the end, but short of the rule */
    BEHAVIOR_TRANSIENT,
    BEHAVIOR_ONE_TIME,
    BEHAVIOR_CHURN,
    BEHAVIOR_COUNT,
};

struct finding {
    uint32_t site;
    uint32_t series; /* in the growth */
    enum behavior behavior;
    int64_t bytes_per_second; /* 0 unless it is a leak or a suspect */
    int64_t first_bytes;      /* live, like the next two */
    int64_t peak_bytes;
    int64_t last_bytes;
    int64_t allocated_bytes;
    int64_t allocated_count;
};

typedef ARRAY(struct finding) finding_array;

/* What ranks the findings of one behavior: bytes, or bytes a second. */
int64_t finding_weight(const struct finding *finding);

/* Why the heap cannot be judged, as a clause with a remedy; NULL if it can. */
const char *leaks_obstacle(const struct growth *growth);

/* Fills an empty array with a finding for each site: in the order of their behaviors, and then the
 * worst first. It stays empty if there is an obstacle. False if memory runs out. */
bool leaks_find(const struct growth *growth, finding_array *findings);

#endif
