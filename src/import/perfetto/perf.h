/* Reads callstack samples: PerfSample, and the StackSample that replaces it. */
#ifndef IMPORT_PERFETTO_PERF_H
#define IMPORT_PERFETTO_PERF_H

#include "import/perfetto/sequences.h"
#include "store/records.h"
#include "trace.pb.h"

struct perf {
    struct table events;
    struct record_writer samples;
};

void perf_init(struct perf *perf, struct store *store);
void perf_free(struct perf *perf);

bool perf_add_event(struct ingest *ingest, const Timebase *timebase, uint32_t *event);

/* Stores the sample at once, or defers it if something that it needs has not come yet. */
bool perf_add_packet(struct ingest *ingest, struct epoch *epoch, const struct packet *packet,
                     const struct moment *time);

bool perf_add_deferred(struct ingest *ingest, struct epoch *epoch,
                       const struct deferred_packet *packet);

#endif
