/* Reads the ProfilePackets of one epoch, in order of time. A dump is spread over packets, and
 * the first that is not `continued` commits it. */
#ifndef IMPORT_PERFETTO_HEAP_H
#define IMPORT_PERFETTO_HEAP_H

#include "import/perfetto/epoch.h"

struct heap_reader;

struct heap_reader *heap_reader_create(struct importer *importer, struct epoch *epoch);

bool heap_reader_add_packet(struct heap_reader *reader, struct span packet, int64_t time_ns);

/* Notes any dump that was never committed, and frees the reader. */
void heap_reader_finish(struct heap_reader *reader);

#endif
