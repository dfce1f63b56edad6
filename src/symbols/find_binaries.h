/* Finds the ELF file of each library, by its build id. */
#ifndef SYMBOLS_FIND_BINARIES_H
#define SYMBOLS_FIND_BINARIES_H

#include "base/warnings.h"
#include "base/workers.h"
#include "symbols/library.h"

/* Searches the options' symbol_dirs and symbol_roots. Each library gets the copy with the most
 * debug data or, if there is none and it has no problem yet, a problem that says why. */
bool find_binaries(struct library_set *set, const struct frame_table *table,
                   const struct t2p_options *options, struct workers *workers,
                   struct warnings *warnings, struct error *error);

#endif
