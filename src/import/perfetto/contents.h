/* Counts packets by type, so that a trace with no profile can be told what it holds instead. */
#ifndef IMPORT_PERFETTO_CONTENTS_H
#define IMPORT_PERFETTO_CONTENTS_H

#include "trace.pb.h"
#include "trace/packet.h"

struct importer;

struct contents {
    struct {
        int64_t packets;
        int64_t bytes;
    } by_field[TracePacket_stack_sample_tag + 1];
};

static inline void contents_count(struct contents *contents, const struct packet *packet)
{
    uint32_t field =
        packet->payload_field <= TracePacket_stack_sample_tag ? packet->payload_field : 0;
    contents->by_field[field].packets++;
    contents->by_field[field].bytes += (int64_t)packet->bytes.size;
}

bool contents_write_rows(struct importer *importer);

#endif
