/* Which values a profile has, and what they are called. */
#ifndef PROFILE_SAMPLE_TYPES_H
#define PROFILE_SAMPLE_TYPES_H

#include "profile/profile.h"

/* `heap` is NULL for perf samples. Fails if the options ask for a value that is not there. */
bool sample_types_of(const struct heap *heap, const struct t2p_options *options,
                     struct sample_types *types, struct error *error);

#endif
