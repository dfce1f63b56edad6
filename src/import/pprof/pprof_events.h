/* Any profile but a heap's: samples of CPU time or of other events. */
#ifndef IMPORT_PPROF_PPROF_EVENTS_H
#define IMPORT_PPROF_PPROF_EVENTS_H

#include "import/pprof/pprof_samples.h"

bool pprof_record_events(struct pprof_samples *samples);

#endif
