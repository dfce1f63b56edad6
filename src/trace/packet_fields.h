/* Reads a packet's top-level fields. It is inline because it runs for every packet. */
#ifndef TRACE_PACKET_FIELDS_H
#define TRACE_PACKET_FIELDS_H

#include "base/wire.h"
#include "trace.pb.h"
#include "trace/packet.h"

enum {
    SEQUENCE_STATE_CLEARED = 1,
    SEQUENCE_NEEDS_STATE = 2
};

#define TAG_OF_BYTES BYTES_TAG
#define TAG_OF_UINT64 NUMBER_TAG
#define CASE_OF_FIELD(unused, allocation, rule, type, name, number) case TAG_OF_##type(number):

/* Whether trace.proto has a field of this number and wire type. */
static inline bool packet_tag_is_named(uint32_t tag)
{
    switch (tag) {
        TracePacket_FIELDLIST(CASE_OF_FIELD, 0) return true;
    default:
        return false;
    }
}

static inline bool packet_is_compressed(const struct packet *packet)
{
    return packet->payload_field == TracePacket_compressed_packets_tag ||
           packet->payload_field == TracePacket_zstd_compressed_packets_tag;
}

/* False if the fields do not parse to the last byte. */
static inline bool packet_parse(struct span bytes, struct packet *packet)
{
    *packet = (struct packet){.bytes = bytes};
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        switch (field.tag) {
        case NUMBER_TAG(TracePacket_timestamp_tag):
            packet->has_timestamp = true;
            packet->timestamp = field.number;
            break;
        case NUMBER_TAG(TracePacket_timestamp_clock_id_tag):
            packet->clock_id = (uint32_t)field.number;
            break;
        case NUMBER_TAG(TracePacket_trusted_packet_sequence_id_tag):
            packet->has_sequence_id = true;
            packet->sequence_id = (uint32_t)field.number;
            break;
        case NUMBER_TAG(TracePacket_machine_id_tag):
            packet->machine_id = (uint32_t)field.number;
            break;
        case NUMBER_TAG(TracePacket_sequence_flags_tag):
            packet->clears_state |= (field.number & SEQUENCE_STATE_CLEARED) != 0;
            packet->needs_state = field.number & SEQUENCE_NEEDS_STATE;
            break;
        case NUMBER_TAG(TracePacket_incremental_state_cleared_tag):
            packet->clears_state |= field.number != 0;
            break;
        case NUMBER_TAG(TracePacket_previous_packet_dropped_tag):
            packet->follows_loss = field.number != 0;
            break;
        case BYTES_TAG(TracePacket_interned_data_tag):
            packet->interned_data = field.bytes;
            break;
        case BYTES_TAG(TracePacket_trace_packet_defaults_tag):
            packet->defaults = field.bytes;
            break;
        case NUMBER_TAG(TracePacket_ftrace_events_tag):
            /* Most nested messages start so: a wrong length has led into a payload. */
            if (!packet->has_sequence_id && packet->payload_field == 0)
                return false;
            break;
        case BYTES_TAG(TracePacket_ftrace_events_tag):
            /* This is also the tag of a packet: a damaged length has taken in the next one. */
            if (packet->payload_field != 0)
                return false;
            packet->payload_field = TracePacket_ftrace_events_tag;
            packet->payload = field.bytes;
            break;
        default:
            if ((field.tag & 7) == PB_WT_STRING &&
                (packet->payload_field == 0 || packet_tag_is_named(field.tag))) {
                packet->payload_field = field.tag >> 3;
                packet->payload = field.bytes;
            }
        }
    }
    return cursor_at_end(&cursor);
}

#endif
