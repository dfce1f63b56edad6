/* Makes locations of frames, Java labels and processes, and stacks of callstacks. Each name is
 * demangled and each callstack is walked once for the trace, not once for each profile. */
#ifndef PROFILE_LOCATIONS_H
#define PROFILE_LOCATIONS_H

#include "profile/trace.h"

/* Fills the trace's dictionary and stacks. Its frames must have their names. */
bool locations_build(struct trace *trace, const struct t2p_options *options,
                     struct workers *workers, struct error *error);

#endif
