/* Makes locations of frames, Java labels and processes, and stacks of callstacks. Each name is
 * demangled and each callstack is walked once for the trace, not once for each profile. */
#ifndef PROFILE_LOCATIONS_H
#define PROFILE_LOCATIONS_H

#include "profile/catalog.h"

/* Fills the catalog's dictionary and stacks. Its frames must have their names. */
bool locations_build(struct catalog *catalog, const struct t2p_options *options,
                     struct workers *workers, struct error *error);

#endif
