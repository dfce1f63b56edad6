/* Tells packets from bytes that only parse like packets. A trace has no checksums, and every
 * repeated field 1 inside a packet is framed exactly as a packet is. So beside damage, parsing is
 * not enough: the fields must also be those of a TracePacket. */
#ifndef TRACE_RECOVERY_H
#define TRACE_RECOVERY_H

#include "trace/packet.h"
#include "trace/stream.h"

enum {
    /* A length above this is not believed, and so not buffered, without a look at the fields. */
    LARGE_PACKET_BYTES = 1 << 20
};

enum outline {
    OUTLINE_NONE,     /* no packet starts here */
    OUTLINE_WHOLE,    /* one does, and all of it has been peeked */
    OUTLINE_CUT,      /* the stream ends inside one */
    OUTLINE_TOO_LARGE /* one does that is past MAX_PACKET_BYTES */
};

/* Follows the top-level fields of what stands `at` bytes ahead. It consumes nothing, and peeks
 * no further than the first field that is wrong. */
enum outline recovery_outline(struct stream *stream, size_t at);

/* Two tests for the packet just before damage, which may have begun inside it: whether its
 * fields are in order, and whether it lost its end, so that another packet starts within the
 * `size` bytes that it claims. */
bool recovery_is_intact(const struct packet *packet, bool trace_has_sequence_ids);
bool recovery_is_overlapped(struct stream *stream, size_t size);

/* Consumes everything before the next offset where packets surely start. False at the end. */
bool recovery_find_packets(struct stream *stream);

/* Consumes everything before the next LF that has no CR before it. */
void recovery_skip_crlf(struct stream *stream);

#endif
