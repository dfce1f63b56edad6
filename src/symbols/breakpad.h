/* Breakpad's text format for symbols, as dump_syms writes it. */
#ifndef SYMBOLS_BREAKPAD_H
#define SYMBOLS_BREAKPAD_H

#include "symbols/lookup.h"
#include "symbols/text_file.h"

/* What to take from the rel_pc of the mapping's frames, since a Breakpad file counts addresses from
 * the first segment. */
uint64_t breakpad_load_address(const struct mapping *mapping);

/* Finds nothing unless the whole file is sound. */
bool breakpad_read(struct text_file *file, struct lookup *lookup, struct error *error);

#endif
