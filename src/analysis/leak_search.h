/* leaks: the sites whose live bytes keep growing, and what the others do instead. */
#ifndef ANALYSIS_LEAK_SEARCH_H
#define ANALYSIS_LEAK_SEARCH_H

#include "analysis/leaks.h"
#include "analysis/request.h"

struct judged_heap {
    struct growth growth;
    finding_array findings;
};

/* Zeroed, it is empty. It must not move once it is found. */
struct leak_search {
    const struct request *request;
    struct selection selection;
    struct sites sites;
    ARRAY(struct judged_heap) heaps;
    struct gate gate;
};

bool leak_search_prepare(struct request *request, struct error *error);

/* Free the result even after a failure. */
bool leak_search_find(struct leak_search *search, const struct trace *trace,
                      const struct request *request, struct warnings *warnings,
                      struct error *error);
void leak_search_free(struct leak_search *search);

#endif
