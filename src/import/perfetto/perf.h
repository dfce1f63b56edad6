/* Reads callstack samples: traced_perf's PerfSample, the StackSample of any profiler, and Chrome's
 * StreamingProfilePacket. */
#ifndef IMPORT_PERFETTO_PERF_H
#define IMPORT_PERFETTO_PERF_H

#include "import/perfetto/epoch.h"

/* Chrome's samples have no thread and no time of their own. They go on from the latest thread
 * descriptor of their sequence. */
struct sample_stream {
    uint32_t pid;
    uint32_t tid;
    uint64_t time_us; /* on the monotonic clock */
};

/* Records the sample at once, or defers it if something that it needs has not come yet. */
bool perf_add_packet(struct importer *importer, struct epoch *epoch, const struct packet *packet,
                     const struct moment *time);

/* The same for a StreamingProfilePacket. If `is_repeat`, it only moves the stream's time on. */
bool perf_add_stream_packet(struct importer *importer, struct epoch *epoch,
                            struct sample_stream *stream, struct span message, bool is_repeat);

bool perf_add_deferred(struct importer *importer, struct epoch *epoch,
                       const struct deferred_packet *packet);

#endif
