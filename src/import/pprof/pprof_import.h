/* pprof's profiles: our own, Go's, and those of whatever else writes the format. */
#ifndef IMPORT_PPROF_PPROF_IMPORT_H
#define IMPORT_PPROF_PPROF_IMPORT_H

#include "import/formats.h"

bool pprof_recognize(struct span head);
bool pprof_import(const struct input_file *input, struct recorder *recorder);

#endif
