/* Fills the store from an exported database. */
#ifndef DATABASE_IMPORT_H
#define DATABASE_IMPORT_H

#include "store/store.h"

/* The file is only read. If it succeeds, the empty store has come to hold all that rows.h
 * promises, whatever was done to the file. */
bool database_import(struct store *store, struct workers *workers, const char *path,
                     struct error *error);

#endif
