/* What one question asks of a trace. Each question has a function NAME_prepare, which checks a
 * request and narrows its filter before any trace is read, and a function NAME_find, which turns a
 * trace and a prepared request into plain data. That data borrows from both. */
#ifndef ANALYSIS_REQUEST_H
#define ANALYSIS_REQUEST_H

#include "analysis/gate.h"
#include "analysis/ranking.h"

struct request {
    struct filter filter;
    skip_patterns *skips;
    size_t limit; /* of the rows that a table shows; SIZE_MAX for all */
    struct threshold fail_above;

    /* leaks */
    size_t stacks; /* of each finding; 0 for none */

    /* top and diff */
    enum grouping grouping;
    bool is_tree;
    bool hides_runtime;
    struct pattern *callers; /* the tree goes up from these functions; may be NULL */
    bool sorts_by_total;
    const struct sample_type *retained_value; /* that ranks a Java heap's rows; may be NULL */

    /* why */
    const char *class_name;

    /* diff */
    const struct trace *before; /* NULL to compare two dumps of the one trace */
    const char *trace_names[2]; /* of the trace before and the trace after */
    int64_t base;               /* the dump before, like filter.dump */
    bool normalizes;
    bool wants_profile;
};

/* Builds a selection, and adds the warnings about what it holds: the trace's own, the filter's and
 * those of libraries without names. Free the selection even after a failure. */
bool request_select(struct selection *selection, const struct trace *trace,
                    const struct filter *filter, struct warnings *warnings, struct error *error);

/* For top and diff: keeps the kinds of profile that have the request's rows and its value. */
bool request_prepare_rows(struct request *request, struct error *error);

/* What the rows of a table of this kind are: the word that --by takes, "class", "tree" or
 * "callers". False if memory runs out. */
bool request_rows_word(const struct request *request, uint32_t kind, const char **word,
                       struct warnings *warnings);

static inline size_t request_rows(const struct request *request, size_t count)
{
    return count < request->limit ? count : request->limit;
}

#endif
