/* Reads the packets that describe processes and threads, apart from ftrace's. */
#ifndef IMPORT_PERFETTO_TASK_PACKETS_H
#define IMPORT_PERFETTO_TASK_PACKETS_H

#include "import/perfetto/perf.h"

bool task_packets_add_tree(struct importer *importer, const struct packet *packet, int64_t time_ns);

/* A track, thread or process descriptor. One of a thread starts the sequence's `stream` anew. */
bool task_packets_add_descriptor(struct importer *importer, const struct packet *packet,
                                 int64_t time_ns, struct sample_stream *stream);

bool task_packets_add_packages(struct importer *importer, struct span list);

/* What ART says of its process beside a heap graph. */
bool task_packets_add_art_process(struct importer *importer, const struct packet *packet,
                                  int64_t time_ns);

#endif
