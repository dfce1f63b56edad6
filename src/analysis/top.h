/* top: where the memory or the time goes, as a ranking or as a tree. */
#ifndef ANALYSIS_TOP_H
#define ANALYSIS_TOP_H

#include "analysis/java_rows.h"
#include "analysis/tree.h"

struct top_table {
    const struct group *group;
    struct sample_types types;
    const char *rows_word;
    int64_t totals[VALUE_COUNT];
    struct ranking ranking; /* has the rows, unless the request is for a tree */
    struct tree tree;
    struct object_rows objects; /* has the rows of --by object */
};

/* Zeroed, it is empty. It must not move once it is found. */
struct top {
    const struct request *request;
    struct selection selection;
    struct sites sites;
    group_array groups;
    ARRAY(struct top_table) tables;
    struct gate gate;
};

bool top_prepare(struct request *request, struct error *error);

/* Free the result even after a failure. */
bool top_find(struct top *top, const struct trace *trace, const struct request *request,
              struct warnings *warnings, struct error *error);
void top_free(struct top *top);

#endif
