/* Reads an input of any format into the store. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "store/store.h"

/* Reads the whole input, in one pass, into an empty store. What is wrong with an input that can
 * still be used becomes rows of the warnings table. */
bool import_input(struct store *store, struct workers *workers, t2p_read_fn *read,
                  void *read_context, struct error *error);

#endif
