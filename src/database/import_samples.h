/* The part of an import whose rows depend on each other: callsites, heaps, dumps and samples.
 * */
#ifndef DATABASE_IMPORT_SAMPLES_H
#define DATABASE_IMPORT_SAMPLES_H

#include "database/reader.h"
#include "store/recorder.h"

/* Processes, threads, frames, Java labels and perf events must have been read. */
bool import_samples(struct database_reader *reader, struct recorder *recorder);

#endif
