/* A file is a header, the events, the records, a table of sections and the sections. In pipe mode
 * it is a short header and records alone. Either is read without seeking. */
#include "import/perf_data/perf_data.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/words.h"
#include "import/perf_data/features.h"
#include "import/perf_data/framing.h"
#include "import/perf_data/replay.h"
#include "import/sampling.h"
#include "store/statistics.h"
#include "trace/damage.h"

#define MAGIC "PERFILE2"

enum {
    PIPE_HEADER_BYTES = 16,
    FILE_HEADER_BYTES = 104,
    EXTENT_BYTES = 16,
    SHORTEST_ATTR_BYTES = 64
};

struct extent {
    uint64_t offset;
    uint64_t size;
};

struct file_header {
    uint64_t attr_bytes; /* of each, with the extent of its ids */
    struct extent attrs;
    struct extent data;
    uint8_t features[FEATURE_COUNT / 8];
};

struct section {
    struct extent extent;
    unsigned feature;
};

bool perf_data_recognize(struct span head)
{
    return span_starts_with(head, MAGIC);
}

static struct extent take_extent(struct fields *fields)
{
    uint64_t offset = fields_u64(fields);
    return (struct extent){offset, fields_u64(fields)};
}

static bool ends_within(struct extent extent, uint64_t limit)
{
    return extent.offset <= limit && extent.size <= limit - extent.offset;
}

static bool has_feature(const struct file_header *header, unsigned feature)
{
    return header->features[feature / 8] >> feature % 8 & 1;
}

static bool refuse(struct recording *recording, const char *what)
{
    return !stream_has_fault(recording->file->stream) &&
           sampling_refuse(recording->file, recording->recorder, T2P_ERROR_BAD_INPUT,
                           "is a perf.data file %s", what);
}

static bool refuse_header(struct recording *recording, bool is_cut)
{
    return refuse(recording, is_cut ? "that is cut off within its header; copy it again"
                                    : "whose header is damaged; copy it again in binary form, as "
                                      "`adb pull` does");
}

/* Peeks at an extent of a stream that nothing has been consumed of. */
static bool peek_extent(struct recording *recording, struct extent extent, struct span *bytes)
{
    bool is_within_limit = ends_within(extent, MAX_SECTION_BYTES);
    if (is_within_limit) {
        *bytes =
            stream_peek_at(recording->file->stream, (size_t)extent.offset, (size_t)extent.size);
        if (bytes->size == extent.size)
            return true;
    }
    refuse_header(recording, is_within_limit);
    return false;
}

static bool read_events(struct recording *recording, const struct file_header *header)
{
    uint64_t id_bytes = 0;
    for (uint64_t at = 0; at < header->attrs.size; at += header->attr_bytes) {
        struct extent entry = {header->attrs.offset + at, header->attr_bytes};
        struct span attr = {0}, ids = {0};
        if (!peek_extent(recording, entry, &attr))
            return false;
        struct extent id_extent =
            take_extent(&(struct fields){.rest = span_after(attr, attr.size - EXTENT_BYTES)});
        if (!peek_extent(recording, id_extent, &ids) || !peek_extent(recording, entry, &attr))
            return false;
        /* Lists that overlap could cost far more than the file's size. */
        id_bytes += ids.size;
        if (id_bytes > stream_peek(recording->file->stream, 0).size)
            return refuse_header(recording, false);
        attr.size -= EXTENT_BYTES;
        if (!events_add(&recording->events, attr, ids))
            return false;
    }
    return true;
}

static bool read_file_header(struct recording *recording, struct file_header *header)
{
    struct fields fields = {0};
    if (!peek_extent(recording, (struct extent){0, FILE_HEADER_BYTES}, &fields.rest))
        return false;
    fields_bytes(&fields, PIPE_HEADER_BYTES);
    header->attr_bytes = fields_u64(&fields);
    header->attrs = take_extent(&fields);
    header->data = take_extent(&fields);
    take_extent(&fields);
    memcpy(header->features, fields.rest.data, sizeof header->features);
    if (header->attr_bytes < SHORTEST_ATTR_BYTES + EXTENT_BYTES || header->attrs.size == 0 ||
        header->attrs.size % header->attr_bytes != 0 || header->data.offset < FILE_HEADER_BYTES ||
        !ends_within(header->data, INT64_MAX))
        return refuse_header(recording, false);
    if (has_feature(header, FEATURE_DIR_FORMAT))
        return refuse(recording, "of `perf record --threads`, whose samples are in other files; "
                                 "pipe in the text of `perf script -i FOLDER`");
    for (unsigned feature = FEATURE_FIRST_OF_SIMPLEPERF; feature < FEATURE_COUNT; feature++)
        recording->is_simpleperf |= has_feature(header, feature);
    return read_events(recording, header);
}

static int compare_sections(const void *left, const void *right)
{
    const struct section *a = left, *b = right;
    return COMPARE(a->extent.offset, b->extent.offset);
}

static bool warn_of_lost_sections(struct recording *recording)
{
    return sampling_cut(recording->file) &&
           recorder_warn(recording->recorder, ABOUT_SAMPLES,
                         "the end of the perf.data file is missing, and with it the %s, so frames "
                         "may lack their names",
                         recording->is_simpleperf ? "symbols" : "build ids");
}

static bool read_sections(struct recording *recording, const struct file_header *header)
{
    const struct input_file *file = recording->file;
    struct section sections[FEATURE_COUNT];
    size_t count = 0;
    struct fields table = {.rest = stream_peek(file->stream, (size_t)FEATURE_COUNT * EXTENT_BYTES)};
    for (unsigned feature = 0; feature < FEATURE_COUNT; feature++) {
        if (has_feature(header, feature))
            sections[count++] = (struct section){take_extent(&table), feature};
    }
    if (table.is_short)
        return warn_of_lost_sections(recording);
    stream_consume(file->stream, count * EXTENT_BYTES);
    qsort(sections, count, sizeof *sections, compare_sections);

    for (size_t i = 0; i < count; i++) {
        struct extent extent = sections[i].extent;
        bool is_wanted = feature_is_wanted(sections[i].feature);
        if (extent.size == 0)
            continue;
        if (extent.offset < file->stream->offset || !ends_within(extent, INT64_MAX) ||
            (is_wanted && extent.size > MAX_SECTION_BYTES)) {
            if (is_wanted &&
                !damage_skipped(file->damage, file->place, extent.offset, extent.size,
                                "a section is out of place or past the limit of 1 GiB; "
                                "its names or build ids are missing"))
                return false;
            continue;
        }
        if (skip_to_offset(file->stream, extent.offset) && is_wanted &&
            !feature_read(recording, sections[i].feature,
                          stream_peek_exactly(file->stream, (size_t)extent.size)))
            return false;
        if (!skip_to_offset(file->stream, extent.offset + extent.size))
            return sampling_cut(file);
    }
    return sampling_end(file, MAGIC);
}

/* The header is written again when the recording ends. Until then it gives no size. */
static bool read_unfinished_file(struct recording *recording)
{
    struct buffer warning = {0};
    place_describe(&warning, recording->file->place);
    buffer_append_text(&warning,
                       " is a perf.data file that was never finished, as when perf is "
                       "killed or still runs; its last samples and its build ids are missing");
    return damage_tell(recording->file->damage, &warning) &&
           framing_read_records(recording, UINT64_MAX);
}

static bool read_recording(struct recording *recording)
{
    struct stream *stream = recording->file->stream;
    struct span start;
    if (!peek_extent(recording, (struct extent){0, PIPE_HEADER_BYTES}, &start))
        return false;
    uint64_t header_bytes = load_u64(start.data + strlen(MAGIC));
    recording->is_pipe_mode = header_bytes == PIPE_HEADER_BYTES;
    struct file_header header = {.data.offset = PIPE_HEADER_BYTES};
    if (!recording->is_pipe_mode && header_bytes != FILE_HEADER_BYTES)
        return refuse_header(recording, false);
    if (!recording->is_pipe_mode && !read_file_header(recording, &header))
        return false;
    recording->files.is_simpleperf = recording->is_simpleperf;
    if (!replay_init(recording))
        return false;
    if (!skip_to_offset(stream, header.data.offset))
        return refuse_header(recording, true);
    if (recording->is_pipe_mode)
        return framing_read_records(recording, UINT64_MAX);
    if (header.data.size == 0)
        return read_unfinished_file(recording);
    return framing_read_records(recording, header.data.offset + header.data.size) &&
           read_sections(recording, &header);
}

static bool record_frame(void *context, const struct held_frame *frame, uint32_t *id)
{
    return mapped_files_record_frame(&((struct recording *)context)->files, frame, id);
}

static bool record_thread(void *context, uint32_t thread, uint32_t *id)
{
    return tasks_record_thread(&((struct recording *)context)->tasks, thread, id);
}

static bool record_event(void *context, uint32_t event, uint32_t *id)
{
    return events_record(&((struct recording *)context)->events, event, id);
}

static bool release_samples(struct recording *recording)
{
    struct held_meanings meanings = {record_frame, record_thread, record_event, recording,
                                     NO_INDEX};
    for (uint32_t i = 0; recording->traces_off_cpu && i < recording->events.list.count; i++) {
        uint32_t name = recording->events.list.items[i].name;
        if (word_is(string_pool_span(&recording->recorder->strings, name), SWITCH_EVENT))
            meanings.switch_event = i;
    }
    return held_samples_release(&recording->held, &meanings);
}

static bool warn_of_stacks(const struct recording *recording)
{
    struct recorder *recorder = recording->recorder;
    const char *advice =
        recording->is_simpleperf
            ? "record without --no-unwind"
            : "for their callers, pipe in the text of `perf script`, which unwinds them, or record "
              "with --call-graph fp";
    return (recording->raw_stack_samples == 0 ||
            recorder_warn(recorder, ABOUT_SAMPLES,
                          "%" PRIu64 " sample%s a raw stack for DWARF unwinding, of which only the "
                          "leaf and any kernel frames are shown; %s",
                          recording->raw_stack_samples,
                          recording->raw_stack_samples == 1 ? " holds" : "s hold", advice)) &&
           (recording->deferred_samples == 0 ||
            recorder_warn(recorder, ABOUT_SAMPLES,
                          "the user frames of %" PRIu64
                          " sample%s were deferred, and are not shown; "
                          "pipe in the text of `perf script`, or record without `defer`",
                          recording->deferred_samples, plural(recording->deferred_samples))) &&
           (!recording->has_hardware_trace ||
            recorder_warn(recorder, ABOUT_SAMPLES,
                          "the recording's hardware trace is not decoded; `perf inject --itrace` "
                          "turns it into samples"));
}

static bool warn_of_losses(const struct recording *recording)
{
    struct warning damage = ABOUT_SAMPLES;
    damage.is_damage = true;
    uint64_t unreadable = recording->unreadable_samples;
    /* Since Linux 6.1, perf counts one loss in both ways. */
    uint64_t lost = recording->lost_records > recording->lost_samples ? recording->lost_records
                                                                      : recording->lost_samples;
    return sampling_lost(recording->recorder, lost) &&
           (unreadable == 0 ||
            (recorder_statistic(recording->recorder, NO_INDEX, STAT_MALFORMED_MESSAGES,
                                unreadable) &&
             recorder_warn(recording->recorder, damage,
                           "skipped %" PRIu64 " sample%s that fit none of the recorded events",
                           unreadable, plural(unreadable))));
}

bool perf_data_import(const struct input_file *file, struct recorder *recorder)
{
    struct recording recording = {.file = file, .recorder = recorder};
    events_init(&recording.events, recorder);
    tasks_init(&recording.tasks, recorder);
    mapped_files_init(&recording.files, recorder);
    held_samples_init(&recording.held, recorder);
    bool ok = sampling_check_not_mangled(file, recorder) && read_recording(&recording);
    replay_free(&recording);
    ok = ok && release_samples(&recording) && warn_of_stacks(&recording) &&
         warn_of_losses(&recording);
    events_free(&recording.events);
    tasks_free(&recording.tasks);
    mapped_files_free(&recording.files);
    held_samples_free(&recording.held);
    return ok || (stream_has_fault(file->stream) && recorder->error->status == T2P_OK);
}
