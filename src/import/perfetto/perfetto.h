/* Records what the packets of Perfetto traces hold. */
#ifndef IMPORT_PERFETTO_PERFETTO_H
#define IMPORT_PERFETTO_PERFETTO_H

#include "store/recorder.h"
#include "trace/reader.h"

/* NULL if memory runs out. */
struct importer *perfetto_create(struct recorder *recorder);
void perfetto_destroy(struct importer *importer);

/* Takes the packets, and turns damage to the input into warnings. */
struct packet_sink perfetto_sink(struct importer *importer);

/* Records what had to wait for the last packet. */
bool perfetto_finish(struct importer *importer);

#endif
