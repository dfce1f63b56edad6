/* A profile travels without its trace, so its comments say what it is and what is wrong with it. */
#ifndef PROFILE_COMMENTS_H
#define PROFILE_COMMENTS_H

#include "profile/profile.h"
#include "profile/selection.h"

bool comments_add(const struct selection *selection, const struct choice *choice,
                  struct profile *profile);

#endif
