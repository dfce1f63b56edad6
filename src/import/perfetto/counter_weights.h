/* Weighs the samples of an event that was sampled at a frequency. A PerfSample has only its CPU's
 * running counter, and weighs what that rose by since the sample before. traced_perf writes samples
 * out of order, so they wait in the store until all have come. */
#ifndef IMPORT_PERFETTO_COUNTER_WEIGHTS_H
#define IMPORT_PERFETTO_COUNTER_WEIGHTS_H

#include "store/rows.h"

struct importer;

struct counter_reading {
    /* With no callstack it is not recorded, but the next sample rises from it all the same. */
    struct perf_sample sample;
    uint64_t value;
    uint64_t sequence_serial; /* this wide so that there is no padding */
};

bool counter_weights_add(struct importer *importer, const struct counter_reading *reading);

/* Records the samples. */
bool counter_weights_finish(struct importer *importer);

#endif
