/* Cuts a stream that is in no container into packets, and hands them to the sink. */
#ifndef TRACE_WALK_H
#define TRACE_WALK_H

#include "trace/damage.h"
#include "trace/decoder.h"

/* What the walks over one input share. */
struct walker {
    const struct packet_sink *sink;
    struct error *error;
    struct damage_log damage;
    struct expansion expansion;
    struct decoder decoder; /* for compressed packets */
    uint64_t packet_count;
    bool trace_has_begun; /* while false, the next packet begins a trace */
};

/* Reads the stream to its end, to a container, or until it breaks: the caller checks which. A
 * stream that holds no packet from its first byte to its last is not damage either; `*is_cut` then
 * tells whether it ended within what may have been the first. */
bool walk_packets(struct walker *walker, struct stream *stream, const struct place *place,
                  bool *is_cut);

#endif
