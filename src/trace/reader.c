/* Peels off containers, and decides what to say about contents that are not packets. */
#include "trace/reader.h"

#include <errno.h>
#include <inttypes.h>

#include "base/text.h"
#include "trace/limits.h"
#include "trace/members.h"
#include "trace/walk.h"

struct reader {
    struct byte_input input;
    struct walker walker;
    unsigned depth;        /* of the containers that are open */
    bool has_other_format; /* the sink has taken a file */

    /* Of all that held no packet, the first; or the first mangled one, which is likelier to be
     * the trace that the user means. */
    struct buffer unreadable;
    bool unreadable_is_mangled;
    uint64_t unreadable_count;
};

static size_t pull_input(struct stream *stream, uint8_t *out, size_t size)
{
    struct reader *reader = stream->source;
    errno = 0;
    ptrdiff_t count = reader->input.read(reader->input.context, out, size);
    if (count > 0 && (size_t)count <= size) {
        reader->walker.expansion.input_bytes += (uint64_t)count;
        return (size_t)count;
    }
    stream->state = count == 0 ? STREAM_ENDED : STREAM_FAILED;
    if (count < 0)
        error_record(reader->walker.error, T2P_ERROR_IO, errno, "cannot read");
    else if (count > 0)
        error_record(reader->walker.error, T2P_ERROR_USAGE, 0,
                     "the read callback returned more bytes than were asked for");
    return 0;
}

static struct span view_input(void *source, uint64_t offset, size_t wanted)
{
    struct reader *reader = source;
    struct span bytes = reader->input.view(reader->input.context, offset, wanted);
    reader->walker.expansion.input_bytes = offset + bytes.size;
    return bytes;
}

static void note_unreadable(struct reader *reader, const struct place *place, struct span head,
                            bool is_cut)
{
    bool is_mangled = !format_is_foreign(head) && format_mangling(head) != MANGLING_NONE;
    if (reader->unreadable_count++ > 0 && (!is_mangled || reader->unreadable_is_mangled))
        return;
    reader->unreadable_is_mangled = is_mangled;
    reader->unreadable.size = 0;
    place_describe(&reader->unreadable, place);
    buffer_append_text(&reader->unreadable, " ");
    format_describe(&reader->unreadable, head, is_cut);
}

/* `head` is a copy of the stream's next bytes. */
static bool read_plain(struct reader *reader, struct stream *stream, const struct place *place,
                       struct span head)
{
    bool is_whole_stream = stream->offset == 0;
    const struct packet_sink *sink = reader->walker.sink;
    if (is_whole_stream && sink->file && head.size > 0) {
        struct input_file file = {stream, place, &reader->walker.damage};
        bool is_taken = false;
        if (!sink->file(sink->file_context, &file, &is_taken))
            return false;
        if (is_taken) {
            reader->has_other_format = true;
            stream_drain(stream);
            return true;
        }
    }
    uint64_t earlier_packets = reader->walker.packet_count;
    bool is_cut = false;
    if (!(is_whole_stream && format_is_foreign(head)) &&
        !walk_packets(&reader->walker, stream, place, &is_cut))
        return false;
    /* An empty member loses nothing. */
    bool is_harmless =
        head.size == 0 && stream->state == STREAM_ENDED && place && place->kind == PLACE_MEMBER;
    if (is_whole_stream && reader->walker.packet_count == earlier_packets && !is_harmless)
        note_unreadable(reader, place, head,
                        is_cut || (head.size == 0 && stream->state == STREAM_CUT));
    return true;
}

/* Judges how a container's output ended. `place` is the container's own. */
static bool check_end(struct reader *reader, const struct stream *output, const struct place *place,
                      const char *container, enum mangling mangling)
{
    if (output->state != STREAM_BROKEN)
        return output->state != STREAM_FAILED;
    struct buffer message = {0};
    place_describe(&message, place);
    buffer_printf(&message, " is %s that cannot be trusted: %s; ", container, output->fault);
    if (mangling == MANGLING_NONE) {
        buffer_append_text(&message, "copy it again from where it was made");
    } else {
        buffer_append_text(&message, "it ");
        format_describe_mangling(&message, mangling);
    }
    if (!message.failed)
        error_record(reader->walker.error, T2P_ERROR_BAD_INPUT, 0, "%s", buffer_text(&message));
    buffer_free(&message);
    return false;
}

/* NOLINTBEGIN(misc-no-recursion): at most MAX_CONTAINER_DEPTH deep */

static bool read_contents(struct reader *reader, struct stream *stream, const struct place *place);

static bool read_compressed(struct reader *reader, struct stream *input, const struct place *place,
                            enum codec codec, enum mangling mangling)
{
    struct place inside = {place, .kind = PLACE_UNPACKED};
    struct decoder decoder = {0};
    struct stream *output = &decoder.output;
    bool ok = decoder_start(&decoder, codec, input, &reader->walker.expansion) &&
              read_contents(reader, output, &inside);
    if (ok)
        stream_drain(output);
    /* A fault of the input is reported by the container that the input comes from. */
    if (ok && !stream_has_fault(input))
        ok = check_end(reader, output, place, codec == CODEC_ZSTD ? "zstd data" : "gzip data",
                       mangling) &&
             (output->state != STREAM_CUT ||
              damage_cut(&reader->walker.damage, place, input->offset, 0));
    decoder_free(&decoder);
    return ok;
}

/* libarchive passes over a member whose header is damaged, and says nothing. */
static bool check_member_count(struct reader *reader, const struct members *members,
                               const struct place *place)
{
    if (members->found_count >= members->listed_count)
        return true;
    struct buffer warning = {0};
    place_describe(&warning, place);
    buffer_printf(&warning,
                  " is a damaged zip archive: %" PRIu64 " of its %" PRIu64
                  " files cannot be found; any samples or names in them are missing",
                  members->listed_count - members->found_count, members->listed_count);
    return damage_tell(&reader->walker.damage, &warning);
}

static bool read_archive(struct reader *reader, struct stream *input, const struct place *place,
                         enum container container, enum mangling mangling)
{
    struct walker *walker = &reader->walker;
    struct members members;
    bool ok = members_open(&members, container, input, &walker->expansion);
    while (ok && members_next(&members)) {
        struct place inside = {place, PLACE_MEMBER, .name = buffer_text(&members.name)};
        walker->trace_has_begun = false;
        walker->damage.has_told_cut = false;
        ok = members.is_hidden || read_contents(reader, &members.contents, &inside);
    }
    if (ok && !stream_has_fault(input))
        ok = check_end(reader, &members.contents, place,
                       container == CONTAINER_ZIP ? "a zip archive" : "a tar archive", mangling) &&
             (members.contents.state != STREAM_CUT ||
              damage_cut(&walker->damage, place, input->offset, 0)) &&
             check_member_count(reader, &members, place);
    members_close(&members);
    walker->trace_has_begun = false;
    return ok;
}

static bool read_container(struct reader *reader, struct stream *input, const struct place *place,
                           enum container container, enum mangling mangling)
{
    if (reader->depth == MAX_CONTAINER_DEPTH)
        return fail(reader->walker.error, T2P_ERROR_LIMIT,
                    "containers are nested deeper than the limit of %d; unpack the outer ones",
                    MAX_CONTAINER_DEPTH);
    reader->depth++;
    bool ok =
        container == CONTAINER_GZIP || container == CONTAINER_ZSTD
            ? read_compressed(reader, input, place,
                              container == CONTAINER_GZIP ? CODEC_DEFLATE : CODEC_ZSTD, mangling)
            : read_archive(reader, input, place, container, mangling);
    reader->depth--;
    return ok;
}

/* Containers and packets may follow each other in any order: `cat trace.gz symbols`. */
static bool read_contents(struct reader *reader, struct stream *stream, const struct place *place)
{
    uint8_t copy[FORMAT_HEAD_BYTES];
    while (!stream_has_fault(stream)) {
        struct span head = stream_peek_exactly(stream, sizeof copy);
        head.data = memcpy(copy, head.data, head.size);
        size_t start;
        enum container container = format_container(head, &start);
        if (container == CONTAINER_NONE) {
            if (!read_plain(reader, stream, place, head))
                return false;
            if (!format_has_container(stream_peek_exactly(stream, FORMAT_HEAD_BYTES)))
                return true;
            continue;
        }
        if (start > 0 && !damage_skipped(&reader->walker.damage, place, stream->offset, start,
                                         "text before the packed trace"))
            return false;
        stream_consume(stream, start);
        if (!read_container(reader, stream, place, container,
                            format_mangling(span_after(head, start))))
            return false;
    }
    return true;
}

/* NOLINTEND(misc-no-recursion) */

static bool finish(struct reader *reader)
{
    struct walker *walker = &reader->walker;
    const char *unreadable = buffer_text(&reader->unreadable);
    if (reader->unreadable.failed)
        return false;
    if (walker->packet_count == 0 && !reader->has_other_format) {
        if (reader->unreadable_count == 0)
            return fail(walker->error, T2P_ERROR_BAD_INPUT, "the input holds no Perfetto trace");
        return fail(walker->error, T2P_ERROR_BAD_INPUT, "%s%s",
                    reader->unreadable_count > 1 ? "nothing in the archive is a whole trace: " : "",
                    unreadable);
    }
    if (!damage_finish(&walker->damage))
        return false;
    if (reader->unreadable_count == 0)
        return true;
    struct buffer warning = {0};
    buffer_printf(&warning, "skipped %" PRIu64 " packed file%s with no packets: %s",
                  reader->unreadable_count, plural(reader->unreadable_count), unreadable);
    return damage_tell(&walker->damage, &warning);
}

bool trace_read(struct byte_input bytes, const struct packet_sink *sink, struct error *error)
{
    struct reader reader = {
        .input = bytes,
        .walker = {sink, error, .damage = {.sink = sink}, .expansion = {.error = error}},
    };
    struct stream input = {
        .pull = pull_input, .view = bytes.view ? view_input : NULL, .source = &reader};
    bool ok = read_contents(&reader, &input, NULL) && !stream_has_fault(&input) && finish(&reader);
    buffer_free(&reader.unreadable);
    decoder_free(&reader.walker.decoder);
    stream_free(&input);
    return ok;
}
