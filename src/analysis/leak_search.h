/* leaks: the sites whose live bytes keep growing, what the others do instead, and whether the trace
 * is good enough to tell. trace_to_text-leaks(7) has the rules. */
#ifndef ANALYSIS_LEAK_SEARCH_H
#define ANALYSIS_LEAK_SEARCH_H

#include "analysis/growing_stacks.h"
#include "analysis/java_findings.h"
#include "analysis/request.h"

struct judged_heap {
    struct growth growth; /* growth_expand gives a finding's history */
    finding_array findings;
    struct spread spread;
    struct growing_stacks stacks;
    struct java_growth java; /* from the first graph to the last */
    double bytes_per_second; /* of its leaks and its spread growth together */
    bool is_in_doubt;        /* with no leak, it still is not cleared */
};

enum conclusion {
    CONCLUSION_NO_LEAK,
    CONCLUSION_CANNOT_TELL,
    CONCLUSION_LEAK,
};

/* Zeroed, it is empty. It must not move once it is found. */
struct leak_search {
    const struct request *request;
    struct selection selection;
    struct sites sites;
    ARRAY(struct judged_heap) heaps;
    enum conclusion conclusion; /* for the request's rate, or else for 0 */
    /* Why the trace could hide a leak that is faster than that. Each line says what to record. */
    struct warnings doubts;
    struct warnings unjudged; /* a line for each heap that is left out; they are warnings too */
    struct gate gate;
};

bool leak_search_prepare(struct request *request, struct error *error);

/* Free the result even after a failure. */
bool leak_search_find(struct leak_search *search, const struct trace *trace,
                      const struct request *request, struct warnings *warnings,
                      struct error *error);
void leak_search_free(struct leak_search *search);

/* Fails if no heap could be judged. */
bool leak_search_check(const struct leak_search *search, struct error *error);

#endif
