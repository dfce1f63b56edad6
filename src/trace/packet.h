/* A TracePacket whose top-level fields have been read. Its payload is not looked into. */
#ifndef TRACE_PACKET_H
#define TRACE_PACKET_H

#include "base/span.h"

/* The spans point into the reader's buffer, and are valid only while the packet is handled. */
struct packet {
    struct span bytes; /* all of it, without the preamble */
    uint64_t offset;   /* of its preamble, or of the compressed packet that held it */

    bool has_timestamp;
    bool has_sequence_id;
    uint64_t timestamp;
    uint32_t clock_id;    /* 0 if it names none */
    uint32_t sequence_id; /* 0 if it has none */
    uint32_t machine_id;
    bool clears_state; /* by sequence_flags, or by the older incremental_state_cleared */
    bool needs_state;
    bool follows_loss; /* previous_packet_dropped */
    struct span interned_data;
    struct span defaults;

    /* The field number of the payload, or 0. A payload that trace.proto names wins over any
     * other length-delimited field. */
    uint32_t payload_field;
    struct span payload;
};

#endif
