/* why: the paths from the roots to the instances of a Java class. */
#ifndef ANALYSIS_WHY_H
#define ANALYSIS_WHY_H

#include "analysis/request.h"
#include "analysis/root_paths.h"

/* The class in one dump. */
struct why_dump {
    const struct choice *choice;
    struct span class_name;   /* in full */
    bool is_of_subclasses;    /* it has no instance of its own, so theirs are shown */
    int64_t other_instances;  /* of subclasses, alive and not shown */
    struct class_sizes alive; /* held strongly or softly */
    int64_t instances_held[JAVA_HELD_STRONGLY + 1];
    struct root_paths paths;
    bool may_be_interface; /* a dump does not say which classes implement one */
    bool is_incomplete;
};

/* Zeroed, it is empty. It must not move once it is found. */
struct why {
    const struct request *request;
    struct selection selection;
    ARRAY(struct why_dump) dumps; /* those that have the class: at least one */
    struct gate gate;
};

bool why_prepare(struct request *request, struct error *error);

/* Free the result even after a failure. */
bool why_find(struct why *why, const struct trace *trace, const struct request *request,
              struct warnings *warnings, struct error *error);
void why_free(struct why *why);

#endif
