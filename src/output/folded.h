/* Writes folded stacks, as flamegraph.pl and speedscope read them. */
#ifndef OUTPUT_FOLDED_H
#define OUTPUT_FOLDED_H

#include "output/sink.h"
#include "profile/profile.h"

/* One line for each sample whose shown value is above zero. */
bool folded_write(const struct profile *profile, const struct sink *sink, struct error *error);

#endif
