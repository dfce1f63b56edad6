/* After the magic number and a version come Record messages, each after its length. The files and
 * the threads follow the samples that refer to them. */
#include "import/simpleperf/simpleperf.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/words.h"
#include "import/held_samples.h"
#include "import/little_endian.h"
#include "import/sampling.h"
#include "simpleperf.pb.h"
#include "trace/damage.h"
#include "trace/limits.h"

#define MAGIC "SIMPLEPERF"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    HEADER_BYTES = MAGIC_BYTES + 2,
    VERSION = 1,
    LENGTH_BYTES = 4
};

/* Names are the recorder's strings. */
struct known_file {
    uint32_t key;
    uint32_t path;
    size_t first_symbol;
    size_t symbol_count;
};

struct known_thread {
    uint32_t key; /* the tid */
    uint32_t pid;
    uint32_t name;
};

struct importer {
    const struct input_file *file;
    struct recorder *recorder;
    struct held_samples held;
    struct table files;
    struct table threads;
    index_array symbols;
    index_array event_names;
    index_array stack;
    uint32_t package;
    bool traces_off_cpu;
    uint64_t lost_count;
    bool is_malformed; /* the record that is being read */
};

bool simpleperf_recognize(struct span head)
{
    return span_starts_with(head, MAGIC);
}

static bool decode(struct importer *importer, struct span bytes, const pb_msgdesc_t *fields,
                   void *message)
{
    importer->is_malformed |= !wire_decode(bytes, fields, message);
    return !importer->is_malformed;
}

static bool add_frame(struct importer *importer, struct span bytes)
{
    struct held_frame frame = {.symbol = NO_INDEX};
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(simpleperf_Frame_vaddr_in_file_tag))
            frame.address = field.number;
        else if (field.tag == NUMBER_TAG(simpleperf_Frame_file_id_tag))
            frame.file = (uint32_t)field.number;
        else if (field.tag == NUMBER_TAG(simpleperf_Frame_symbol_id_tag))
            frame.symbol = (uint32_t)field.number;
    }
    importer->is_malformed |= !cursor_at_end(&cursor);
    uint32_t id;
    return held_samples_frame(&importer->held, frame, &id) && array_append(&importer->stack, id);
}

static bool read_sample(struct importer *importer, struct span bytes)
{
    struct held_sample sample = {.cpu = NO_INDEX};
    uint32_t tid = UNKNOWN_TASK;
    importer->stack.count = 0;
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(simpleperf_Sample_callchain_tag)) {
            if (!add_frame(importer, field.bytes))
                return false;
        } else if (field.tag == NUMBER_TAG(simpleperf_Sample_time_tag)) {
            sample.time_ns = clamp_to_signed(field.number);
        } else if (field.tag == NUMBER_TAG(simpleperf_Sample_thread_id_tag)) {
            tid = field.number <= INT32_MAX ? (uint32_t)field.number : UNKNOWN_TASK;
        } else if (field.tag == NUMBER_TAG(simpleperf_Sample_event_count_tag)) {
            sample.weight = clamp_to_signed(field.number);
        } else if (field.tag == NUMBER_TAG(simpleperf_Sample_event_type_id_tag)) {
            sample.event = (uint32_t)field.number;
        }
    }
    importer->is_malformed |= !cursor_at_end(&cursor) || sample.event >= MAX_EVENTS;
    if (importer->is_malformed)
        return true;
    size_t depth = importer->stack.count;
    uint32_t *frames = held_samples_stack_room(&importer->held, depth);
    if (frames && depth > 0)
        memcpy(frames, importer->stack.items, depth * sizeof *frames);
    return frames && table_intern_index(&importer->threads, &tid, &sample.thread, NULL) &&
           held_samples_add(&importer->held, sample, depth);
}

static bool read_context_switch(struct importer *importer, struct span bytes)
{
    simpleperf_ContextSwitch message = {0};
    if (!decode(importer, bytes, simpleperf_ContextSwitch_fields, &message) || !message.switch_on)
        return true;
    uint32_t thread;
    return table_intern_index(&importer->threads, &message.thread_id, &thread, NULL) &&
           held_samples_switch_in(&importer->held, thread, clamp_to_signed(message.time));
}

static bool append_strings(struct importer *importer, struct span message, uint32_t field_number,
                           index_array *strings)
{
    struct cursor cursor = cursor_over(message);
    for (struct span text; cursor_find(&cursor, field_number, &text);) {
        uint32_t id;
        if (!recorder_string(importer->recorder, text, &id) || !array_append(strings, id))
            return false;
    }
    return true;
}

static bool read_file(struct importer *importer, struct span bytes)
{
    simpleperf_File message = {0};
    if (!decode(importer, bytes, simpleperf_File_fields, &message))
        return true;
    struct known_file *file = table_intern(&importer->files, &message.id, NULL);
    if (!file)
        return false;
    file->first_symbol = importer->symbols.count;
    bool ok = recorder_string(importer->recorder, message.path, &file->path) &&
              append_strings(importer, bytes, simpleperf_File_symbol_tag, &importer->symbols);
    file->symbol_count = importer->symbols.count - file->first_symbol;
    return ok;
}

static bool read_thread(struct importer *importer, struct span bytes)
{
    simpleperf_Thread message = {0};
    if (!decode(importer, bytes, simpleperf_Thread_fields, &message))
        return true;
    struct known_thread *thread = table_intern(&importer->threads, &message.thread_id, NULL);
    if (!thread)
        return false;
    thread->pid = message.process_id <= INT32_MAX ? message.process_id : UNKNOWN_TASK;
    return recorder_string(importer->recorder, message.thread_name, &thread->name);
}

static bool read_meta_info(struct importer *importer, struct span bytes)
{
    simpleperf_MetaInfo message = {0};
    if (!decode(importer, bytes, simpleperf_MetaInfo_fields, &message))
        return true;
    importer->traces_off_cpu = message.trace_offcpu;
    importer->event_names.count = 0;
    return recorder_string(importer->recorder, message.app_package_name, &importer->package) &&
           append_strings(importer, bytes, simpleperf_MetaInfo_event_type_tag,
                          &importer->event_names);
}

static bool read_lost(struct importer *importer, struct span bytes)
{
    simpleperf_Lost message = {0};
    if (decode(importer, bytes, simpleperf_Lost_fields, &message))
        importer->lost_count = message.lost_count;
    return true;
}

static bool read_record(struct importer *importer, struct span bytes)
{
    struct cursor cursor = cursor_over(bytes);
    struct wire_field field = {0};
    importer->is_malformed = !cursor_field(&cursor, &field) || !cursor_at_end(&cursor);
    switch (importer->is_malformed ? 0 : field.tag) {
    case BYTES_TAG(simpleperf_Record_sample_tag):
        return read_sample(importer, field.bytes);
    case BYTES_TAG(simpleperf_Record_lost_tag):
        return read_lost(importer, field.bytes);
    case BYTES_TAG(simpleperf_Record_file_tag):
        return read_file(importer, field.bytes);
    case BYTES_TAG(simpleperf_Record_thread_tag):
        return read_thread(importer, field.bytes);
    case BYTES_TAG(simpleperf_Record_meta_info_tag):
        return read_meta_info(importer, field.bytes);
    case BYTES_TAG(simpleperf_Record_context_switch_tag):
        return read_context_switch(importer, field.bytes);
    default:
        return true;
    }
}

static bool read_records(struct importer *importer)
{
    const struct input_file *file = importer->file;
    struct stream *stream = file->stream;
    for (;;) {
        struct span bytes = stream_peek(stream, LENGTH_BYTES);
        if (bytes.size < LENGTH_BYTES)
            return sampling_cut(file);
        size_t size = load_u32(bytes.data);
        if (size == 0) {
            stream_consume(stream, LENGTH_BYTES);
            return sampling_end(file, MAGIC);
        }
        if (size > MAX_PACKET_BYTES)
            return sampling_refuse(file, importer->recorder, T2P_ERROR_LIMIT,
                                   "has a record at byte %" PRIu64
                                   " that is damaged, or larger than the limit of %d MiB",
                                   stream->offset, MAX_PACKET_BYTES >> 20);
        bytes = stream_peek_at(stream, LENGTH_BYTES, size);
        if (bytes.size < size)
            return sampling_cut(file);
        if (!read_record(importer, bytes) ||
            (importer->is_malformed &&
             !damage_skipped(file->damage, file->place, stream->offset, LENGTH_BYTES + size,
                             "a malformed record; any sample or names in it are missing")))
            return false;
        stream_consume(stream, LENGTH_BYTES + size);
    }
}

static struct span string_at(const struct importer *importer, uint32_t id)
{
    return string_pool_span(&importer->recorder->strings, id);
}

static bool record_frame(void *context, const struct held_frame *frame, uint32_t *id)
{
    struct importer *importer = context;
    const struct known_file *file = table_find(&importer->files, &frame->file);
    uint32_t name = file && frame->symbol < file->symbol_count
                        ? importer->symbols.items[file->first_symbol + frame->symbol]
                        : EMPTY_STRING;
    struct span path = string_at(importer, file ? file->path : EMPTY_STRING);
    if (word_is(path, "unknown"))
        path.size = 0;
    return sampling_named_frame(importer->recorder, string_at(importer, name), path, frame->address,
                                id);
}

static bool record_thread(void *context, uint32_t index, uint32_t *id)
{
    struct importer *importer = context;
    struct recorder *recorder = importer->recorder;
    const struct known_thread *thread = table_at(&importer->threads, index);
    const struct known_thread *main_thread = table_find(&importer->threads, &thread->pid);
    struct thread_key key = {.tid = thread->key};
    if (!recorder_process(recorder, (struct process_key){.pid = thread->pid}, &key.process) ||
        !recorder_thread(recorder, key, id))
        return false;
    recorder_name_thread(recorder, *id, thread->name);
    recorder_name_process(recorder, key.process,
                          main_thread && main_thread->name ? main_thread->name : importer->package);
    recorder_name_package(recorder, key.process, importer->package);
    return true;
}

static struct span event_name(const struct importer *importer, uint32_t event)
{
    const index_array *names = &importer->event_names;
    return string_at(importer, event < names->count ? names->items[event] : EMPTY_STRING);
}

static bool record_event(void *context, uint32_t index, uint32_t *id)
{
    struct importer *importer = context;
    struct sampled_event event = {.name = event_name(importer, index), .has_weights = true};
    char unnamed[32];
    if (event.name.size == 0 && index > 0) {
        snprintf(unnamed, sizeof unnamed, "event %" PRIu32, index);
        event.name = span_of_text(unnamed);
    }
    return sampling_event(importer->recorder, &event, id);
}

static bool release_samples(struct importer *importer)
{
    struct held_meanings meanings = {record_frame, record_thread, record_event, importer, NO_INDEX};
    for (uint32_t i = 0; importer->traces_off_cpu && i < importer->event_names.count; i++) {
        if (word_is(event_name(importer, i), SWITCH_EVENT))
            meanings.switch_event = i;
    }
    return held_samples_release(&importer->held, &meanings) &&
           sampling_lost(importer->recorder, importer->lost_count);
}

bool simpleperf_import(const struct input_file *file, struct recorder *recorder)
{
    if (!sampling_check_not_mangled(file, recorder))
        return false;
    struct span header = stream_peek(file->stream, HEADER_BYTES);
    if (header.size < HEADER_BYTES)
        return sampling_cut(file);
    if (load_u16(header.data + MAGIC_BYTES) != VERSION)
        return sampling_refuse(file, recorder, T2P_ERROR_BAD_INPUT,
                               "is a simpleperf report of version %d, and only version %d is read; "
                               "give the perf.data that it was made from",
                               load_u16(header.data + MAGIC_BYTES), VERSION);
    stream_consume(file->stream, HEADER_BYTES);
    struct importer importer = {.file = file,
                                .recorder = recorder,
                                .files = TABLE_OF(struct known_file),
                                .threads = TABLE_OF(struct known_thread)};
    held_samples_init(&importer.held, recorder);
    bool ok = read_records(&importer) && release_samples(&importer);
    held_samples_free(&importer.held);
    table_free(&importer.files);
    table_free(&importer.threads);
    free(importer.symbols.items);
    free(importer.event_names.items);
    free(importer.stack.items);
    return ok;
}
