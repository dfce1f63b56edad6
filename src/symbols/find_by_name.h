/* Finds the files that have no build id to go by: perf maps, and the binaries of a recording that
 * gives none, as `perf record -z` and pipe mode make. */
#ifndef SYMBOLS_FIND_BY_NAME_H
#define SYMBOLS_FIND_BY_NAME_H

#include "base/warnings.h"
#include "base/workers.h"
#include "symbols/library.h"

/* Gives each library without a build id a file from the options' folders, or else a problem. Of
 * several, the one whose path ends most like the recorded path is taken; none is if two builds are
 * as like. */
bool find_by_name(struct library_set *set, const struct frame_table *table,
                  const struct t2p_options *options, struct workers *workers,
                  struct warnings *warnings, struct error *error);

#endif
