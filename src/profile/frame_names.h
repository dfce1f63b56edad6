/* Puts the sources of names in their order: the trace, symbol files, then R8 maps. */
#ifndef PROFILE_FRAME_NAMES_H
#define PROFILE_FRAME_NAMES_H

#include "profile/trace.h"

/* Fills trace->names. The trace's rows must be loaded. */
bool frame_names_find(struct trace *trace, const struct t2p_options *options,
                      struct workers *workers, struct warnings *warnings, struct error *error);

/* Sets each process_package. Where a file's path does not tell its package, a map is matched with
 * that of the process. */
bool frame_names_find_packages(struct trace *trace, struct error *error);

#endif
