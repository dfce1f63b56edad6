#include "trace/walk.h"

#include "trace/format.h"
#include "trace/limits.h"
#include "trace/packet_fields.h"
#include "trace/recovery.h"

enum {
    MAX_PREAMBLE_BYTES = 1 + WIRE_MAX_VARINT_BYTES,
    /* A compressed packet that unpacks to more is unpacked twice instead of being held. */
    MAX_HELD_UNPACKED_BYTES = 4 << 20,
    /* Perfetto ignores this many bytes at the end of a compressed packet's contents. */
    MAX_STRAY_BYTES = 2,
    /* Damaged packets may overlap, but not so much that parsing them takes quadratic time. */
    MAX_OVERLAP = 64
};

struct walk {
    struct walker *walker;
    struct stream *stream;
    const struct place *place;
    bool has_packets;
    bool has_sequence_ids;
    bool has_resumed;        /* packets were found after damage that followed packets */
    uint64_t rejected_bytes; /* of all that was parsed and turned out to be no packet */
    uint64_t rejected_end;
};

static bool walk_stream(struct walk *walk, bool *is_cut);

static bool is_in_compressed_packet(const struct walk *walk)
{
    return walk->place && walk->place->kind == PLACE_COMPRESSED_PACKET;
}

/* `what` follows the subject "the packet at byte N". */
static bool refuse_packet(struct walk *walk, enum t2p_status status, const char *what)
{
    struct buffer where = {0};
    place_describe_byte(&where, walk->place, walk->stream->offset);
    error_record(walk->walker->error, status, 0, "the packet at %s %s", buffer_text(&where), what);
    buffer_free(&where);
    return false;
}

static void count_rejected(struct walk *walk, size_t at, size_t size)
{
    uint64_t end = walk->stream->offset + at + size;
    walk->rejected_bytes += size;
    if (end > walk->rejected_end)
        walk->rejected_end = end;
}

/* Parses the packet that stands `at` bytes ahead. Returns its size with the preamble, or 0. */
static inline size_t peek_packet(struct walk *walk, size_t at, struct packet *packet)
{
    struct span head = stream_peek_at(walk->stream, at, MAX_PREAMBLE_BYTES);
    struct cursor cursor = cursor_over(head);
    uint64_t size;
    if (head.size == 0 || *cursor.at++ != BYTES_TAG(Trace_packet_tag) ||
        !cursor_varint(&cursor, &size))
        return 0;
    size_t preamble = (size_t)(cursor.at - head.data);
    if (size > LARGE_PACKET_BYTES && recovery_outline(walk->stream, at) != OUTLINE_WHOLE)
        return 0;
    struct span bytes = stream_peek_at(walk->stream, at + preamble, (size_t)size);
    if (bytes.size < size)
        return 0;
    if (packet_parse(bytes, packet))
        return preamble + bytes.size;
    count_rejected(walk, at, bytes.size);
    return 0;
}

/* Unpacks all of a compressed packet, since its checksum comes last, and leaves the decoder's
 * output at its start. Sets `*fault` if it is broken. */
static bool unpack(struct walker *walker, const struct packet *packet, struct stream *input,
                   const char **fault)
{
    enum codec codec =
        packet->payload_field == TracePacket_compressed_packets_tag ? CODEC_DEFLATE : CODEC_ZSTD;
    struct stream *output = &walker->decoder.output;
    *input = stream_over(packet->payload);
    if (!decoder_start(&walker->decoder, codec, input, &walker->expansion))
        return false;
    if (stream_peek(output, MAX_HELD_UNPACKED_BYTES).size >= MAX_HELD_UNPACKED_BYTES)
        stream_drain(output);
    if (output->state != STREAM_ENDED) {
        *fault = output->state == STREAM_CUT ? "it ends too soon" : output->fault;
        return output->state != STREAM_FAILED;
    }
    if (output->offset == 0)
        return true;
    *input = stream_over(packet->payload);
    return decoder_start(&walker->decoder, codec, input, &walker->expansion);
}

/* NOLINTBEGIN(misc-no-recursion): one level deep, into a compressed packet */

static bool walk_compressed(struct walk *walk, const struct packet *packet, size_t size)
{
    struct walker *walker = walk->walker;
    if (is_in_compressed_packet(walk))
        return refuse_packet(walk, T2P_ERROR_LIMIT,
                             "is compressed again; the limit is one level of compressed packets");
    struct stream input;
    const char *fault = NULL;
    if (!unpack(walker, packet, &input, &fault))
        return false;
    if (fault) {
        struct buffer what = {0};
        buffer_printf(&what, "a compressed packet is broken (%s); the packets in it are missing",
                      fault);
        bool ok =
            damage_skipped(&walker->damage, walk->place, packet->offset, size, buffer_text(&what));
        buffer_free(&what);
        return ok;
    }
    struct place place = {walk->place, PLACE_COMPRESSED_PACKET, .offset = packet->offset};
    struct walk inner = {walker, &walker->decoder.output, &place, .has_packets = true};
    bool is_cut;
    if (!walk_stream(&inner, &is_cut) || inner.stream->state != STREAM_ENDED)
        return false;
    size_t left = stream_peek(&input, 1).size;
    return left == 0 || damage_skipped(&walker->damage, walk->place, packet->offset + size - left,
                                       left, "junk follows the data of a compressed packet");
}

static inline bool deliver(struct walk *walk, struct packet *packet, size_t size)
{
    struct walker *walker = walk->walker;
    if (packet->bytes.size == 0)
        return true;
    if (!walker->trace_has_begun && !walker->sink->begin_trace(walker->sink->context))
        return false;
    walker->trace_has_begun = true;
    walker->packet_count++;
    walk->has_packets = true;
    walk->has_sequence_ids |= packet->sequence_id != 0;
    packet->offset = is_in_compressed_packet(walk) ? walk->place->offset : walk->stream->offset;
    if (packet_is_compressed(packet))
        return walk_compressed(walk, packet, size);
    return walker->sink->packet(walker->sink->context, packet);
}

/* Delivers packets up to the end or to damage. The walk stays one packet ahead: that the next
 * packet starts where it should is the cheap proof that this one has its true length. */
static bool walk_run(struct walk *walk)
{
    struct stream *stream = walk->stream;
    struct packet packets[2];
    size_t size = peek_packet(walk, 0, &packets[0]);
    for (unsigned turn = 0; size > 0; turn ^= 1) {
        struct packet *packet = &packets[turn];
        uint64_t fills = stream->fills;
        size_t next_size = peek_packet(walk, size, &packets[turn ^ 1]);
        bool is_suspect = next_size == 0 && stream_peek_at(stream, size, 1).size > 0;
        bool is_overlapped = is_suspect && recovery_is_overlapped(stream, size);
        if (stream->fills != fills)
            peek_packet(walk, 0, packet);
        if (is_overlapped || (is_suspect && !recovery_is_intact(packet, walk->has_sequence_ids))) {
            count_rejected(walk, 0, size);
            return true;
        }
        if (!deliver(walk, packet, size))
            return false;
        stream_consume(stream, size);
        size = next_size;
    }
    return true;
}

/* A stretch of bytes between packets, or between a packet and an end of the stream. */
struct gap {
    uint64_t offset;
    enum mangling mangling;
    bool starts_with_zeros;
    bool starts_with_cut_packet;
    bool is_last;
};

static bool skip_gap(struct walk *walk, struct gap *gap)
{
    struct stream *stream = walk->stream;
    enum outline outline = recovery_outline(stream, 0);
    if (outline == OUTLINE_TOO_LARGE)
        return refuse_packet(walk, T2P_ERROR_LIMIT, "is larger than the limit of 256 MiB");
    if (walk->rejected_bytes / MAX_OVERLAP > walk->rejected_end + LARGE_PACKET_BYTES)
        return refuse_packet(
            walk, T2P_ERROR_BAD_INPUT,
            "is one of many broken ones that overlap; nothing here can be trusted");

    struct span head = stream_peek_exactly(stream, FORMAT_HEAD_BYTES);
    *gap = (struct gap){
        .offset = stream->offset,
        .mangling = format_mangling(head),
        .starts_with_zeros = format_starts_with_zeros(head),
        .starts_with_cut_packet = outline == OUTLINE_CUT,
    };
    /* The few packets that CRLF leaves whole are no fair sample of the rest. */
    if (gap->mangling == MANGLING_CRLF) {
        stream_consume(stream, format_text_size(head));
        recovery_skip_crlf(stream);
    } else {
        stream_consume(stream, 1);
    }
    gap->is_last = !recovery_find_packets(stream);
    return true;
}

static bool report_gap(struct walk *walk, const struct gap *gap)
{
    struct damage_log *log = &walk->walker->damage;
    uint64_t size = walk->stream->offset - gap->offset;
    if (is_in_compressed_packet(walk)) {
        if (gap->is_last && size <= MAX_STRAY_BYTES)
            return true;
    } else if (gap->is_last && gap->starts_with_cut_packet) {
        return damage_cut(log, walk->place, gap->offset, size);
    }

    struct buffer what = {0};
    if (gap->mangling != MANGLING_NONE) {
        buffer_append_text(&what, "the symbols or samples in this part are missing, because it ");
        format_describe_mangling(&what, gap->mangling);
    } else {
        buffer_append_text(&what, gap->starts_with_zeros ? "zeros" : "junk or damage");
        buffer_append_text(&what, gap->is_last        ? " after the last whole packet"
                                  : walk->has_packets ? " between packets"
                                                      : " before the first packet");
        buffer_append_text(&what, "; any samples or names that were there are missing");
    }
    bool ok = damage_skipped(log, walk->place, gap->offset, size, buffer_text(&what));
    buffer_free(&what);
    return ok;
}

/* Other protobuf files, pprof's among them, also start with a repeated field 1. So does text that
 * starts with a blank line, whose letters can pass for fields. */
static bool starts_with_packet(struct walk *walk)
{
    struct packet packet;
    return !format_is_text(stream_peek_exactly(walk->stream, FORMAT_HEAD_BYTES)) &&
           (recovery_outline(walk->stream, 0) == OUTLINE_WHOLE ||
            (peek_packet(walk, 0, &packet) > 0 && packet.has_sequence_id));
}

static bool has_more(struct walk *walk)
{
    struct span head = stream_peek_exactly(walk->stream, FORMAT_HEAD_BYTES);
    return head.size > 0 && (is_in_compressed_packet(walk) || !format_has_container(head));
}

static bool walk_stream(struct walk *walk, bool *is_cut)
{
    struct stream *stream = walk->stream;
    bool is_whole_stream = stream->offset == 0;
    *is_cut = false;
    if (starts_with_packet(walk) && !walk_run(walk))
        return false;
    while (has_more(walk)) {
        struct gap gap = {0};
        if (!skip_gap(walk, &gap))
            return false;
        if (stream_has_fault(stream))
            return true;
        if (gap.is_last && is_whole_stream && !walk->has_packets) {
            *is_cut = gap.starts_with_cut_packet;
            return true;
        }
        walk->has_resumed |= walk->has_packets && !gap.is_last;
        if (!report_gap(walk, &gap) || !walk_run(walk))
            return false;
    }
    return true;
}

/* NOLINTEND(misc-no-recursion) */

bool walk_packets(struct walker *walker, struct stream *stream, const struct place *place,
                  bool *is_cut)
{
    struct walk walk = {.walker = walker, .stream = stream, .place = place};
    if (!walk_stream(&walk, is_cut))
        return false;
    /* Damaged deflate data decodes to copies of earlier bytes, which can be whole packets. */
    if (walk.has_resumed && stream->state == STREAM_CUT) {
        stream->state = STREAM_BROKEN;
        stream->fault = "it is damaged, and cut off before its checksum";
    }
    return true;
}
