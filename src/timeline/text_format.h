/* Prints packets in protobuf's text format. */
#ifndef TIMELINE_TEXT_FORMAT_H
#define TIMELINE_TEXT_FORMAT_H

#include "output/sink.h"
#include "timeline/schema.h"

struct text_printer {
    const struct schema *schema;
    uint32_t event_type;      /* FtraceEvent */
    struct text_cache *cache; /* NULL if there is a sink */
    bool skips_unknown;
    struct buffer *out;
    /* If set, `out` is written here whenever it is full. A failure marks `out` as failed. */
    const struct sink *sink;
    struct error *error;
};

/* Prints `packet { ... }`. Unless there is a sink, it may read 8 bytes past the packet's end, or
 * MAX_CACHED_EVENT_BYTES if there is a cache. */
void text_print_packet(const struct text_printer *printer, uint32_t type, struct span packet);

#endif
