/* Puts the sources of names in their order: the trace, symbol files, then R8 maps. */
#ifndef PROFILE_FRAME_NAMES_H
#define PROFILE_FRAME_NAMES_H

#include "profile/catalog.h"

/* Fills catalog->names. The catalog's rows must be loaded. */
bool frame_names_find(struct catalog *catalog, const struct t2p_options *options,
                      struct workers *workers, struct warnings *warnings, struct error *error);

#endif
