#include "trace/recovery.h"

#include "trace/limits.h"
#include "trace/packet_fields.h"

enum {
    MAX_FIELD_HEAD_BYTES = 2 * WIRE_MAX_VARINT_BYTES,
    MAX_FIELD_NUMBER = 1999, /* the end of TracePacket's range for extensions */
    MAX_FIELD_COUNT = 32,
    MAX_TRAILER_BYTES = 256, /* the fields that the tracing service appends to a payload */
    /* A search looks at this many fields of a payload, so that each offset costs little. */
    SEARCHED_PAYLOAD_FIELDS = 16,
    CONVINCING_RUN = 3,
    MAX_RUN = 8
};

struct frame {
    size_t start, end; /* of the packet's fields, as distances ahead in the stream */
    bool has_uid;
};

static bool is_possible_tag(uint64_t tag)
{
    if (tag < 8 || tag >> 3 > MAX_FIELD_NUMBER)
        return false;
    uint32_t number = (uint32_t)(tag >> 3);
    if (tag == NUMBER_TAG(number))
        return !packet_tag_is_named(BYTES_TAG(number));
    return tag == BYTES_TAG(number) && !packet_tag_is_named(NUMBER_TAG(number));
}

/* Reads a tag and the varint after it, which is a value or a length. */
static enum outline read_field_head(struct stream *stream, size_t *at, uint64_t *tag,
                                    uint64_t *number)
{
    struct span head = stream_peek_at(stream, *at, MAX_FIELD_HEAD_BYTES);
    struct cursor cursor = cursor_over(head);
    if (!cursor_varint(&cursor, tag) || (is_possible_tag(*tag) && !cursor_varint(&cursor, number)))
        return cursor_left(&cursor) < WIRE_MAX_VARINT_BYTES ? OUTLINE_CUT : OUTLINE_NONE;
    *at += head.size - cursor_left(&cursor);
    return is_possible_tag(*tag) ? OUTLINE_WHOLE : OUTLINE_NONE;
}

/* Junk offers a large length at every few megabytes. A search believes one only if a single
 * field's length confirms it. */
static enum outline follow_fields(struct stream *stream, uint64_t size, bool is_search,
                                  struct frame *frame)
{
    size_t at = frame->start;
    bool has_payload = false;
    for (unsigned count = 0; at - frame->start < size; count++) {
        uint64_t tag, number = 0;
        enum outline outline = read_field_head(stream, &at, &tag, &number);
        if (outline != OUTLINE_WHOLE)
            return outline;
        if (at - frame->start > size || count == MAX_FIELD_COUNT)
            return OUTLINE_NONE;
        frame->has_uid |= tag == NUMBER_TAG(TracePacket_trusted_uid_tag);
        if ((tag & 7) == PB_WT_VARINT)
            continue;

        uint64_t left = size - (at - frame->start);
        if (number > left || (has_payload && tag == BYTES_TAG(Trace_packet_tag)))
            return OUTLINE_NONE;
        has_payload |= tag != BYTES_TAG(TracePacket_interned_data_tag) &&
                       tag != BYTES_TAG(TracePacket_trace_packet_defaults_tag);
        bool is_confirmed = left - number <= MAX_TRAILER_BYTES;
        if (size > MAX_PACKET_BYTES && number > LARGE_PACKET_BYTES)
            return is_confirmed ? OUTLINE_TOO_LARGE : OUTLINE_NONE;
        if (is_search && number > LARGE_PACKET_BYTES && !is_confirmed)
            return OUTLINE_NONE;
        at += (size_t)number;
    }
    frame->end = at;
    return stream_peek(stream, at).size >= at ? OUTLINE_WHOLE : OUTLINE_CUT;
}

static enum outline find_frame(struct stream *stream, size_t at, bool is_search,
                               struct frame *frame)
{
    struct span first = stream_peek_at(stream, at, 1);
    if (first.size == 0 || first.data[0] != BYTES_TAG(Trace_packet_tag))
        return OUTLINE_NONE;
    *frame = (struct frame){.start = at};
    uint64_t tag, size = 0;
    enum outline outline = read_field_head(stream, &frame->start, &tag, &size);
    if (outline == OUTLINE_WHOLE)
        outline = follow_fields(stream, size, is_search, frame);
    return outline == OUTLINE_CUT && size > MAX_PACKET_BYTES ? OUTLINE_NONE : outline;
}

enum outline recovery_outline(struct stream *stream, size_t at)
{
    struct frame frame;
    return find_frame(stream, at, false, &frame);
}

static bool is_message(struct span bytes, size_t fields_to_check)
{
    struct cursor cursor = cursor_over(bytes);
    struct wire_field field;
    while (fields_to_check > 0 && cursor_field(&cursor, &field))
        fields_to_check--;
    return fields_to_check == 0 || cursor_at_end(&cursor);
}

static bool holds_messages(const struct packet *packet, size_t fields_to_check)
{
    bool payload_is_message = packet_tag_is_named(BYTES_TAG(packet->payload_field)) &&
                              packet->payload_field != TracePacket_synchronization_marker_tag &&
                              !packet_is_compressed(packet);
    return (!payload_is_message || is_message(packet->payload, fields_to_check)) &&
           is_message(packet->interned_data, fields_to_check) &&
           is_message(packet->defaults, fields_to_check);
}

static bool holds_profile_data(const struct packet *packet)
{
    return packet->payload_field == TracePacket_profile_packet_tag ||
           packet->payload_field == TracePacket_perf_sample_tag ||
           packet->payload_field == TracePacket_stack_sample_tag ||
           packet->payload_field == TracePacket_heap_graph_tag || packet->interned_data.size > 0;
}

bool recovery_is_intact(const struct packet *packet, bool trace_has_sequence_ids)
{
    /* The service writes the sequence id last, so bytes gained or lost before it remove it. */
    if (trace_has_sequence_ids && packet->sequence_id == 0 && holds_profile_data(packet))
        return false;
    struct stream fields = stream_over(packet->bytes);
    struct frame frame = {0};
    return follow_fields(&fields, packet->bytes.size, false, &frame) == OUTLINE_WHOLE &&
           holds_messages(packet, SIZE_MAX);
}

/* Whether neither chance nor any message nested in a packet looks like this. */
static bool is_unmistakable(const struct packet *packet, const struct frame *frame)
{
    if (packet->sequence_id != 0)
        return holds_profile_data(packet) || (frame->has_uid && packet->payload_field != 0);
    /* These are written without a sequence id, and with nothing else. */
    return packet->payload.size > 0 &&
           (packet_is_compressed(packet) ||
            packet->payload_field == TracePacket_module_symbols_tag ||
            packet->payload_field == TracePacket_deobfuscation_mapping_tag);
}

static bool is_credible(const struct packet *packet)
{
    bool has_named_payload = packet->payload_field != TracePacket_ftrace_events_tag &&
                             packet_tag_is_named(BYTES_TAG(packet->payload_field));
    return (packet->sequence_id != 0 || has_named_payload) &&
           holds_messages(packet, SEARCHED_PAYLOAD_FIELDS);
}

/* Credible packets must lead to an unmistakable one; or, with a sequence id among them, make a
 * run or reach the end. */
static bool packets_start_at(struct stream *stream, size_t at)
{
    bool has_sequence_id = false;
    struct frame frame = {.end = at};
    for (unsigned count = 1; count <= MAX_RUN; count++) {
        struct packet packet;
        if (find_frame(stream, frame.end, true, &frame) != OUTLINE_WHOLE ||
            !packet_parse(stream_peek_at(stream, frame.start, frame.end - frame.start), &packet) ||
            !is_credible(&packet))
            return false;
        has_sequence_id |= packet.sequence_id != 0;
        if (is_unmistakable(&packet, &frame) ||
            (has_sequence_id &&
             (count >= CONVINCING_RUN || stream_peek_at(stream, frame.end, 1).size == 0)))
            return true;
    }
    return false;
}

bool recovery_is_overlapped(struct stream *stream, size_t size)
{
    for (size_t at = 1; at < size; at++) {
        struct frame frame;
        if (find_frame(stream, at, true, &frame) == OUTLINE_WHOLE && frame.end > size &&
            packets_start_at(stream, at))
            return true;
    }
    return false;
}

bool recovery_find_packets(struct stream *stream)
{
    for (; stream_skip_to(stream, BYTES_TAG(Trace_packet_tag)); stream_consume(stream, 1)) {
        if (packets_start_at(stream, 0))
            return true;
    }
    return false;
}

void recovery_skip_crlf(struct stream *stream)
{
    for (struct span next; (next = stream_peek(stream, 2)).size > 0 && next.data[0] != '\n';)
        stream_consume(stream, span_starts_with(next, "\r\n") ? 2 : 1);
}
