/* The answers that a report presents: a trace with what `leaks` finds in it, or what `diff` finds
 * between two. */
#ifndef REPORT_CONTENTS_H
#define REPORT_CONTENTS_H

#include "analysis/leak_search.h"
#include "report/dataset.h"

/* Zeroed, it is empty. It must not move once it is found. */
struct report_contents {
    dataset_array datasets; /* at least one */
    const struct trace *trace;
    /* By side. Without a comparison, there is only the first. */
    struct sites *sites[SIDE_COUNT];
    bool has_leak_search;

    struct leak_search leak_search;
    struct diff diff;
    struct selection selection;
    struct sites own_sites; /* when no analysis has them */
};

/* The request is prepared as for `diff` if it has a trace before, and else as for `top`. Free the
 * contents even after a failure. */
bool report_contents_find(struct report_contents *contents, const struct trace *trace,
                          const struct request *request, struct warnings *warnings,
                          struct error *error);
void report_contents_free(struct report_contents *contents);

#endif
