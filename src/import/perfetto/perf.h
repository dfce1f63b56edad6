/* Reads callstack samples: PerfSample, and the StackSample that replaces it. */
#ifndef IMPORT_PERFETTO_PERF_H
#define IMPORT_PERFETTO_PERF_H

#include "import/perfetto/sequences.h"
#include "store/rows.h"

#include "trace.pb.h"

bool perf_add_event(struct importer *importer, const Timebase *timebase, uint32_t *event);

/* Stores the sample at once, or defers it if something that it needs has not come yet. */
bool perf_add_packet(struct importer *importer, struct epoch *epoch, const struct packet *packet,
                     const struct moment *time);

bool perf_add_deferred(struct importer *importer, struct epoch *epoch,
                       const struct deferred_packet *packet);

#endif
