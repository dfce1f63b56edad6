/* Turns a trace's packets into the store's rows. */
#ifndef IMPORT_PERFETTO_INGEST_H
#define IMPORT_PERFETTO_INGEST_H

#include "store/store.h"

/* Reads the whole trace into an empty store. What is wrong with a trace that can still be used
 * becomes rows of the warnings table. */
bool ingest_trace(struct store *store, struct workers *workers, t2p_read_fn *read,
                  void *read_context, struct error *error);

#endif
