/* Fills a frame table with the names that the trace itself holds. */
#ifndef SYMBOLS_RECORDED_H
#define SYMBOLS_RECORDED_H

#include "store/store.h"
#include "symbols/frame_table.h"

/* Loads mappings, frames and classes into an empty table, and applies the symbol packets. The
 * store gives up its frames, so this works once. */
bool recorded_names_load(struct frame_table *table, struct store *store, struct error *error);

#endif
