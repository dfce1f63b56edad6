#include "import/perf_data/framing.h"

#include <zstd.h>
#include <zstd_errors.h>

#include "import/perf_data/features.h"
#include "import/perf_data/replay.h"
#include "import/sampling.h"
#include "trace/damage.h"
#include "trace/limits.h"

enum {
    UNPACKED_PIECE_BYTES = 128 << 10,
    UPDATE_NAME = 2
};

struct framer {
    struct recording *recording;
    const char *fault;     /* why no more can be read */
    uint64_t payload_size; /* of what follows the last record without being counted in it */

    /* The compressed records are pieces of one zstd frame, and a record can span two. */
    ZSTD_DCtx *zstd;
    struct buffer unpacked;
    uint64_t unpacked_bytes;
    struct buffer pieces; /* of one of simpleperf's long records */
};

bool skip_to_offset(struct stream *stream, uint64_t offset)
{
    while (stream->offset < offset) {
        size_t size = stream_peek(stream, 1).size;
        if (size == 0)
            return false;
        stream_consume(stream,
                       size < offset - stream->offset ? size : (size_t)(offset - stream->offset));
    }
    return true;
}

/* The size of the record with this header, or 0 if it is none. */
static size_t parse_header(const uint8_t *header, struct record *record)
{
    *record = (struct record){load_u32(header), load_u16(header + 4), {0}};
    size_t size = load_u16(header + 6);
    if (record->type > RECORD_SIMPLEPERF && record->type < RECORD_PAST_SIMPLEPERF)
        size |= (size_t)record->misc << 16;
    else if (record->type == 0 || record->type >= RECORD_PAST_LINUX)
        return 0;
    if (size < RECORD_HEADER_BYTES || size > MAX_PACKET_BYTES)
        return 0;
    record->body = (struct span){header + RECORD_HEADER_BYTES, size - RECORD_HEADER_BYTES};
    return size;
}

static bool read_attr(struct recording *recording, struct fields fields)
{
    enum {
        FIRST_ATTR_BYTES = 64
    };
    if (fields.rest.size < FIRST_ATTR_BYTES)
        return true;
    uint32_t size = load_u32(fields.rest.data + sizeof(uint32_t));
    struct span attr = fields_bytes(&fields, size > 0 ? size : FIRST_ATTR_BYTES);
    return fields.is_short || events_add(&recording->events, attr, fields.rest);
}

static bool read_event_update(struct events *events, struct fields fields)
{
    uint64_t what = fields_u64(&fields);
    const struct event_id *known = table_find(&events->ids, &(uint64_t){fields_u64(&fields)});
    return what != UPDATE_NAME || !known ||
           events_name(events, known->event, before_nul(fields.rest));
}

static bool read_event_ids(struct events *events, struct fields fields)
{
    for (uint64_t count = fields_u64(&fields); count > 0; count--) {
        uint64_t event = fields_u64(&fields);
        uint64_t id = fields_u64(&fields);
        if (fields.is_short)
            break;
        if (!events_add_id(events, id, event))
            return false;
    }
    return true;
}

static void add_lost(uint64_t *total, uint64_t count)
{
    *total += count < UINT32_MAX ? count : UINT32_MAX;
}

/* Any record but those that hold others. */
static bool read_plain(struct framer *framer, const struct record *record)
{
    struct recording *recording = framer->recording;
    struct fields fields = {.rest = record->body};
    uint64_t first;
    switch (record->type) {
    case RECORD_SAMPLE:
        return replay_sample(recording, record);
    case RECORD_MMAP:
    case RECORD_MMAP2:
    case RECORD_COMM:
    case RECORD_FORK:
    case RECORD_KSYMBOL:
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        return replay_change(recording, record);
    case RECORD_FINISHED_ROUND:
        return record_queue_end_round(&recording->queue);
    case RECORD_LOST:
        fields_u64(&fields);
        add_lost(&recording->lost_records, fields_u64(&fields));
        return true;
    case RECORD_LOST_SAMPLES:
        add_lost(&recording->lost_samples, fields_u64(&fields));
        return true;
    case RECORD_ATTR:
        return read_attr(recording, fields);
    case RECORD_EVENT_TYPE:
        first = fields_u64(&fields);
        return events_name_by_config(&recording->events, TYPE_TRACEPOINT, first,
                                     before_nul(fields.rest));
    case RECORD_EVENT_UPDATE:
        return read_event_update(&recording->events, fields);
    case RECORD_EVENT_ID:
        return read_event_ids(&recording->events, fields);
    case RECORD_FEATURE:
        first = fields_u64(&fields);
        return feature_read(recording, first, fields.rest);
    case RECORD_BUILD_ID:
        return feature_read_build_id(recording, record);
    case RECORD_KALLSYMS:
        return feature_read_kallsyms(recording, fields_bytes(&fields, fields_u32(&fields)));
    case RECORD_TRACING_DATA:
        framer->payload_size = recording->is_pipe_mode ? fields_u32(&fields) : 0;
        return true;
    case RECORD_AUXTRACE:
        recording->has_hardware_trace = true;
        framer->payload_size = fields_u64(&fields);
        return true;
    default:
        return true;
    }
}

/* Reads the whole records at the start of `held`, and keeps the rest. */
static bool read_held(struct framer *framer, struct buffer *held)
{
    struct span rest = buffer_span(held);
    while (rest.size >= RECORD_HEADER_BYTES) {
        struct record record;
        size_t size = parse_header(rest.data, &record);
        if (size == 0)
            framer->fault = "the records that are packed here are damaged";
        if (size == 0 || size > rest.size)
            break;
        if (!read_plain(framer, &record))
            return false;
        rest = span_after(rest, size);
    }
    if (rest.size > 0 && rest.size < held->size)
        memmove(held->data, rest.data, rest.size);
    held->size = rest.size;
    framer->payload_size = 0;
    return !held->failed;
}

static bool read_compressed(struct framer *framer, struct span bytes)
{
    struct recording *recording = framer->recording;
    if (!framer->zstd && !(framer->zstd = ZSTD_createDCtx()))
        return false;
    ZSTD_inBuffer from = {bytes.data, bytes.size, 0};
    ZSTD_outBuffer to;
    do {
        to = (ZSTD_outBuffer){buffer_room(&framer->unpacked, UNPACKED_PIECE_BYTES),
                              UNPACKED_PIECE_BYTES, 0};
        if (!to.dst)
            return false;
        size_t result = ZSTD_decompressStream(framer->zstd, &to, &from);
        if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
            return false;
        if (ZSTD_isError(result)) {
            framer->fault = "a compressed record is damaged";
            return true;
        }
        framer->unpacked.size += to.pos;
        framer->unpacked_bytes += to.pos;
        if (framer->unpacked_bytes >
            UNPACKED_ALLOWANCE_BYTES + MAX_UNPACKED_RATIO * recording->file->stream->offset)
            return sampling_refuse(recording->file, recording->recorder, T2P_ERROR_LIMIT,
                                   "unpacks to more than %d times its size, which is the limit; "
                                   "record without -z",
                                   MAX_UNPACKED_RATIO);
        if (!read_held(framer, &framer->unpacked))
            return false;
    } while (!framer->fault && (from.pos < from.size || to.pos == to.size));
    return true;
}

static bool read_record(struct framer *framer, const struct record *record)
{
    struct fields fields = {.rest = record->body};
    switch (record->type) {
    case RECORD_COMPRESSED:
        return read_compressed(framer, record->body);
    case RECORD_COMPRESSED2:
        return read_compressed(framer, fields_bytes(&fields, fields_u64(&fields)));
    case RECORD_SPLIT:
        buffer_append(&framer->pieces, record->body.data, record->body.size);
        if (framer->pieces.size > MAX_PACKET_BYTES)
            framer->fault = "a record that is split has no end";
        return true;
    case RECORD_SPLIT_END:
        return read_held(framer, &framer->pieces);
    default:
        return read_plain(framer, record);
    }
}

static bool report_fault(struct framer *framer, uint64_t end)
{
    const struct input_file *file = framer->recording->file;
    uint64_t start = file->stream->offset;
    skip_to_offset(file->stream, end);
    struct buffer what = {0};
    buffer_printf(&what, "%s; the samples from there on are missing", framer->fault);
    bool ok = stream_has_fault(file->stream) ||
              damage_skipped(file->damage, file->place, start, file->stream->offset - start,
                             buffer_text(&what));
    buffer_free(&what);
    return ok;
}

static bool read_records(struct framer *framer, uint64_t end)
{
    const struct input_file *file = framer->recording->file;
    struct stream *stream = file->stream;
    while (stream->offset < end) {
        struct span bytes = stream_peek(stream, RECORD_HEADER_BYTES);
        if (bytes.size == 0 && end == UINT64_MAX)
            break;
        if (bytes.size < RECORD_HEADER_BYTES)
            return sampling_cut(file);
        struct record record;
        size_t size = parse_header(bytes.data, &record);
        if (size == 0 || size > end - stream->offset) {
            framer->fault = "no record starts here";
            return report_fault(framer, end);
        }
        if (size > bytes.size) {
            bytes = stream_peek(stream, size);
            if (size > bytes.size)
                return sampling_cut(file);
            record.body.data = bytes.data + RECORD_HEADER_BYTES;
        }
        if (!read_record(framer, &record))
            return false;
        if (framer->payload_size > end - stream->offset - size)
            framer->fault = "a record runs past the end of the data";
        if (framer->fault)
            return report_fault(framer, end);
        stream_consume(stream, size);
        if (framer->payload_size > 0 &&
            !skip_to_offset(stream, stream->offset + framer->payload_size))
            return sampling_cut(file);
        framer->payload_size = 0;
    }
    return framer->unpacked.size == 0 ||
           damage_skipped(file->damage, file->place, stream->offset, framer->unpacked.size,
                          "the last of the compressed records is unfinished");
}

bool framing_read_records(struct recording *recording, uint64_t end)
{
    struct framer framer = {.recording = recording};
    bool ok = read_records(&framer, end) && record_queue_drain(&recording->queue);
    ZSTD_freeDCtx(framer.zstd);
    buffer_free(&framer.unpacked);
    buffer_free(&framer.pieces);
    return ok;
}
