/* The table of questions. Each row ties an analysis to its two forms of output. */
#ifndef LIB_QUESTIONS_H
#define LIB_QUESTIONS_H

#include "analysis/request.h"
#include "lib/converter.h"
#include "output/json.h"
#include "output/text_page.h"

/* What a question may set beside its filters. */
enum question_part {
    PART_ROWS = 1,  /* limit and skips */
    PART_SHAPE = 2, /* by, callers, T2P_TREE and T2P_HIDE_RUNTIME */
    PART_SORT = 4,
    PART_COMPARISON = 8, /* before, base, write and T2P_NORMALIZE */
    PART_STACKS = 16,
    PART_CLASS = 32,
};

/* One call of t2p_converter_ask. */
struct asking {
    struct t2p_converter *converter;
    const struct t2p_question *question;
    const struct request *request;
    struct warnings *warnings;
    struct error *error;
    struct text_page *page;
    struct json *json; /* inside the outermost object; NULL if the answer goes to the page */
    struct gate *gate; /* takes over the analysis's */
};

struct question_type {
    const char *command;
    unsigned parts;
    unsigned usual_limit;          /* in tables */
    unsigned threshold_dimensions; /* that fail_above may have; 0 if there is no gate */
    const char *threshold_help;
    bool (*prepare)(struct request *request, struct error *error); /* may be NULL */
    bool (*answer)(const struct asking *asking);
};

/* NULL if there is no such command. */
const struct question_type *question_type_of(const char *command);

#endif
