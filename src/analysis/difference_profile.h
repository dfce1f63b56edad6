/* A profile of what changed: the later values less the earlier ones, for each stack. Stacks are
 * matched by the names of their functions, so it keeps no addresses and no lines. */
#ifndef ANALYSIS_DIFFERENCE_PROFILE_H
#define ANALYSIS_DIFFERENCE_PROFILE_H

#include "analysis/difference.h"

/* It must not move once it has begun. */
struct difference_profile {
    struct profile profile;
    struct trace names;   /* holds only a dictionary and stacks */
    struct table samples; /* by the digest of the stack, or for Java by node */
    /* By location of the trace last added: where its own locations lie in `runs`, or 0. */
    const struct trace *source;
    index_array run_of_location;
    index_array runs; /* each is its length, and then its locations */
    index_array location_of_name;
    index_array scratch;
};

/* Like every function here, false if memory runs out. Free it even then. */
bool difference_profile_init(struct difference_profile *difference);
void difference_profile_free(struct difference_profile *difference);

/* The profiles must be of one kind. */
bool difference_profile_add(struct difference_profile *difference, const struct profile *profile,
                            enum side side);

/* Leaves out the stacks that did not change. */
void difference_profile_finish(struct difference_profile *difference);

#endif
