/* Reads HPROF heap dumps, as the JVM and Android write them. */
#ifndef IMPORT_HPROF_HPROF_H
#define IMPORT_HPROF_HPROF_H

#include "store/recorder.h"
#include "trace/reader.h"

bool hprof_recognize(struct span head);
bool hprof_import(const struct input_file *file, struct recorder *recorder);

#endif
