/* Puts the times of dumps on the trace's clock, once every clock snapshot has been read, and finds
 * recordings of one heap that overlap. */
#ifndef IMPORT_PERFETTO_DUMPS_H
#define IMPORT_PERFETTO_DUMPS_H

#include "store/recorder.h"
#include "trace/clocks.h"

struct importer;

/* Where in the trace a dump came from. */
struct dump_origin {
    struct moment timestamp;
    uint32_t epoch;       /* of a native dump */
    bool continues_epoch; /* its counters go on from an earlier dump of its epoch */
    /* The rest is set here. */
    uint32_t dump;
    int64_t packet_time_ns;
};

typedef ARRAY(struct dump_origin) dump_origin_array;

/* Records a dump, as recorder_dump does. Its timestamp is the origin's, and so is the packet time
 * of a Java dump. */
bool dumps_add(struct importer *importer, const struct dump *dump, struct dump_origin origin);

bool dumps_finish(struct importer *importer);

#endif
