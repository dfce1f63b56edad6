#include "trace/reader.h"

#include <errno.h>
#include <inttypes.h>

#include "trace/decoder.h"
#include "trace/packet_fields.h"

enum {
    MAX_PACKET_BYTES = 256 << 20,
    MAX_PREAMBLE_BYTES = 1 + WIRE_MAX_VARINT_BYTES
};

struct reader {
    t2p_read_fn *read;
    void *read_context;
    const struct packet_sink *sink;
    struct error *error;
    struct decoder decoder;
};

static size_t pull_input(struct stream *stream, uint8_t *out, size_t size)
{
    struct reader *reader = stream->source;
    ptrdiff_t count = reader->read(reader->read_context, out, size);
    if (count > 0)
        return (size_t)count;
    stream->state = count == 0 ? STREAM_ENDED : STREAM_FAILED;
    if (count < 0)
        error_record(reader->error, T2P_ERROR_IO, errno, "cannot read");
    return 0;
}

static bool next_packet(struct stream *stream, struct packet *packet)
{
    struct span head = stream_peek(stream, MAX_PREAMBLE_BYTES);
    struct cursor cursor = cursor_over(head);
    uint64_t size;
    if (head.size == 0 || *cursor.at++ != BYTES_TAG(Trace_packet_tag) ||
        !cursor_varint(&cursor, &size) || size > MAX_PACKET_BYTES)
        return false;
    size_t preamble = (size_t)(cursor.at - head.data);
    struct span all = stream_peek(stream, preamble + size);
    if (all.size < preamble + size ||
        !packet_parse((struct span){all.data + preamble, size}, packet))
        return false;
    packet->offset = stream->offset;
    stream_consume(stream, preamble + size);
    return true;
}

static bool at_clean_end(struct stream *stream)
{
    return stream_peek(stream, 1).size == 0 && stream->state == STREAM_ENDED;
}

static bool read_compressed(struct reader *reader, const struct packet *outer, enum codec codec)
{
    struct stream input = stream_over(outer->payload);
    if (!decoder_start(&reader->decoder, codec, &input))
        return false;
    for (struct packet packet; next_packet(&reader->decoder.output, &packet);) {
        packet.offset = outer->offset;
        if (!reader->sink->packet(reader->sink->context, &packet))
            return false;
    }
    return at_clean_end(&reader->decoder.output) ||
           fail(reader->error, T2P_ERROR_BAD_INPUT,
                "the compressed packet at byte %" PRIu64 " is broken", outer->offset);
}

bool trace_read(t2p_read_fn *read, void *read_context, const struct packet_sink *sink,
                struct error *error)
{
    struct reader reader = {read, read_context, sink, error, {.input = NULL}};
    struct stream input = {.pull = pull_input, .source = &reader};
    bool ok = sink->begin_trace(sink->context);
    for (struct packet packet; ok && next_packet(&input, &packet);) {
        if (packet.payload_field == TracePacket_compressed_packets_tag)
            ok = read_compressed(&reader, &packet, CODEC_DEFLATE);
        else if (packet.payload_field == TracePacket_zstd_compressed_packets_tag)
            ok = read_compressed(&reader, &packet, CODEC_ZSTD);
        else
            ok = sink->packet(sink->context, &packet);
    }
    if (ok && !at_clean_end(&input))
        ok = fail(error, T2P_ERROR_BAD_INPUT, "no packet starts at byte %" PRIu64, input.offset);
    decoder_free(&reader.decoder);
    stream_free(&input);
    return ok;
}
