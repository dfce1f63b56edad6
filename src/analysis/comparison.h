/* Decides what diff compares with what: the profiles of each side, and the groups that pair up. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis/difference.h"
#include "analysis/request.h"
#include "profile/builder.h"

struct compared_side {
    const char *name; /* of its trace; NULL if both sides are of one trace */
    struct selection selection;
    struct sites sites;
    struct builder builder;
    group_array groups;
};

struct group_pair {
    const struct group *groups[SIDE_COUNT];
};

/* What the other side has nothing like: a group, or else one heap's dump. */
struct leftover {
    enum side side;
    const struct group *group;
    struct choice choice;
};

/* Zeroed, it is empty. It must not move once it is made. */
struct comparison {
    struct compared_side sides[SIDE_COUNT];
    ARRAY(struct group_pair) pairs;   /* at least one */
    ARRAY(struct leftover) leftovers; /* those that may have grown */
};

bool comparison_prepare(struct request *request, struct error *error);

/* `trace` is the later one. Free the comparison even after a failure. */
bool comparison_make(struct comparison *comparison, const struct trace *trace,
                     const struct request *request, struct warnings *warnings, struct error *error);
void comparison_free(struct comparison *comparison);

/* Appends, for example, "before: a.pftrace, pid 42 (name), heap libc.malloc, dump 1 of 3". */
void comparison_describe_side(struct buffer *out, const struct comparison *comparison,
                              struct group_pair pair, enum side side);

extern const char *const side_words[SIDE_COUNT];

#endif
