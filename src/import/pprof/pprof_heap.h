/* A heap profile, which is one dump of one heap. */
#ifndef IMPORT_PPROF_PPROF_HEAP_H
#define IMPORT_PPROF_PPROF_HEAP_H

#include "import/pprof/pprof_samples.h"

bool pprof_is_heap(const struct pprof_file *file);
bool pprof_record_heap(struct pprof_samples *samples);

#endif
