/* Reads an input of any format into the store. */
#ifndef IMPORT_IMPORT_H
#define IMPORT_IMPORT_H

#include "store/store.h"
#include "trace/reader.h"

/* Reads the whole input, in one pass, into an empty store. What is wrong with an input that can
 * still be used becomes rows of the warnings table. */
bool import_input(struct store *store, struct workers *workers, struct byte_input bytes,
                  struct error *error);

#endif
