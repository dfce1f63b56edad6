/* The part of an import whose rows depend on each other: callsites, heaps, dumps and samples.
 * Private to store/. */
#ifndef STORE_IMPORT_SAMPLES_H
#define STORE_IMPORT_SAMPLES_H

#include "store/database_reader.h"
#include "store/store.h"

/* Processes, threads, frames, Java labels and perf events must have been read. */
bool import_samples(struct database_reader *reader, struct store *store);

#endif
