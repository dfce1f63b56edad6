#include "import/perfetto/heap.h"

#include "import/perfetto/heap_counters.h"
#include "import/perfetto/importer.h"
#include "trace.pb.h"

struct pending_key {
    uint64_t timestamp;
    uint32_t process;
    uint32_t heap_name;
};

/* The packets of one dump repeat its process, heap and timestamp. */
struct pending_dump {
    struct pending_key key;
    int64_t packet_time_ns;
    int64_t sampling_interval_bytes;
    bool is_at_max;
    ARRAY(struct heap_sample) samples;
};

struct heap_reader {
    struct importer *importer;
    struct epoch *epoch;
    struct definitions android_10;
    struct table pending;
    struct heap_counters counters;
    bool has_index;
    uint64_t index;
    uint64_t packet_count;
};

struct heap_reader *heap_reader_create(struct importer *importer, struct epoch *epoch)
{
    struct heap_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return NULL;
    *reader = (struct heap_reader){
        .importer = importer,
        .epoch = epoch,
        .android_10 = {.is_android_10 = true},
        .pending = TABLE_OF(struct pending_dump),
    };
    heap_counters_init(&reader->counters);
    return reader;
}

static void drop_pending(struct heap_reader *reader)
{
    for (size_t i = 0; i < reader->pending.count; i++)
        free(((struct pending_dump *)table_at(&reader->pending, i))->samples.items);
    table_free(&reader->pending);
    definitions_clear(&reader->android_10);
}

void heap_reader_finish(struct heap_reader *reader)
{
    for (size_t i = 0; i < reader->pending.count; i++) {
        const struct pending_dump *dump = table_at(&reader->pending, i);
        processes_at(reader->importer, dump->key.process)->health.has_unfinished_dump = true;
    }
    drop_pending(reader);
    heap_counters_free(&reader->counters);
    free(reader);
}

static bool add_sample(struct importer *importer, struct pending_dump *dump, struct span message,
                       bool has_peak_counts)
{
    /* HeapSample has nothing but numbers, so they are read into an array by field number. */
    uint64_t fields[HeapSample_self_max_count_tag + 1] = {0};
    bool is_at_max = false;
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag >> 3 < COUNT_OF(fields))
            fields[field.tag >> 3] = field.number;
        is_at_max |= field.tag == NUMBER_TAG(HeapSample_self_max_tag);
    }
    if (!importer_was_whole(importer, &cursor))
        return true;

    struct heap_sample sample = {.iid = fields[HeapSample_callstack_id_tag],
                                 .idle_bytes = fields[HeapSample_self_idle_tag]};
    if (is_at_max) {
        sample.allocated_count = has_peak_counts ? fields[HeapSample_self_max_count_tag] : 0;
        sample.allocated_bytes = fields[HeapSample_self_max_tag];
    } else {
        sample.allocated_count = fields[HeapSample_alloc_count_tag];
        sample.allocated_bytes = fields[HeapSample_self_allocated_tag];
        sample.freed_count = fields[HeapSample_free_count_tag];
        sample.freed_bytes = fields[HeapSample_self_freed_tag];
    }
    dump->is_at_max |= is_at_max;
    return array_append(&dump->samples, sample);
}

/* nanopb would spend its time stepping over the samples, so it is given everything else. */
static bool decode_header(struct importer *importer, struct span message, struct buffer *rest,
                          ProcessHeapSamples *header)
{
    struct cursor cursor = cursor_over(message);
    const uint8_t *start = cursor.at;
    for (struct wire_field field; cursor_field(&cursor, &field); start = cursor.at) {
        if (field.tag != BYTES_TAG(ProcessHeapSamples_samples_tag))
            buffer_append(rest, start, (size_t)(cursor.at - start));
    }
    return importer_was_whole(importer, &cursor) && !rest->failed &&
           importer_decode(importer, buffer_span(rest), ProcessHeapSamples_fields, header);
}

static bool add_samples(struct heap_reader *reader, const ProcessHeapSamples *header,
                        struct span message, int64_t time_ns)
{
    struct importer *importer = reader->importer;
    struct pending_key key = {.timestamp = header->timestamp};
    struct task_key pid = {reader->epoch->machine, (uint32_t)header->pid};
    struct span name = header->heap_name.size > 0 ? header->heap_name : span_of_text("unknown");
    if (!processes_find_dumped(importer, pid, time_ns, &key.process) ||
        !recorder_string(importer->recorder, name, &key.heap_name) ||
        !health_add_heap_header(&processes_at(importer, key.process)->health, header))
        return false;

    struct cursor cursor = cursor_over(message);
    struct span sample;
    bool has_sample = cursor_find(&cursor, ProcessHeapSamples_samples_tag, &sample);
    if (!has_sample && header->rejected_concurrent)
        return true;
    bool added;
    struct pending_dump *dump = table_intern(&reader->pending, &key, &added);
    if (!dump)
        return false;
    if (added) {
        uint64_t interval = header->sampling_interval_bytes ? header->sampling_interval_bytes
                                                            : header->orig_sampling_interval_bytes;
        dump->packet_time_ns = time_ns;
        dump->sampling_interval_bytes = interval > INT64_MAX ? 0 : (int64_t)interval;
    }
    /* Before heapprofd recorded the original interval, its peak counts were wrong. */
    bool has_peak_counts = header->orig_sampling_interval_bytes > 0;
    for (; has_sample; has_sample = cursor_find(&cursor, ProcessHeapSamples_samples_tag, &sample)) {
        if (!add_sample(importer, dump, sample, has_peak_counts))
            return false;
    }
    return true;
}

static bool add_process_dump(struct heap_reader *reader, struct span message, int64_t time_ns)
{
    struct buffer rest = {0};
    ProcessHeapSamples header = {0};
    bool ok = decode_header(reader->importer, message, &rest, &header)
                  ? add_samples(reader, &header, message, time_ns)
                  : !rest.failed;
    buffer_free(&rest);
    return ok;
}

/* Drops the samples whose callstacks are empty, or are not in the trace. */
static bool resolve_callstacks(struct heap_reader *reader, struct pending_dump *pending)
{
    size_t kept = 0, empty = 0;
    for (size_t i = 0; i < pending->samples.count; i++) {
        struct heap_sample sample = pending->samples.items[i];
        sample.callstack = definitions_callstack(&reader->android_10, sample.iid);
        if (sample.callstack == NO_INDEX &&
            !definitions_final_callstack(reader->importer, &reader->epoch->definitions, sample.iid,
                                         &sample.callstack))
            return false;
        empty += sample.callstack == EMPTY_CALLSTACK;
        if (sample.callstack != NO_INDEX && sample.callstack != EMPTY_CALLSTACK)
            pending->samples.items[kept++] = sample;
    }
    struct process_health *health = &processes_at(reader->importer, pending->key.process)->health;
    size_t count = pending->samples.count;
    pending->samples.count = kept;
    if (reader->counters.is_repeat)
        return true;
    health->dump_entries += count;
    health->empty_entries += empty;
    health->unresolved_entries += count - kept - empty;
    health->lost_sequence_start |= kept + empty < count && !reader->epoch->follows_clear;
    return true;
}

static bool commit_dump(struct heap_reader *reader, struct pending_dump *pending)
{
    struct importer *importer = reader->importer;
    struct dump dump = {.packet_time_ns = pending->packet_time_ns,
                        .stands_alone = pending->is_at_max,
                        .sampling_interval_bytes = pending->sampling_interval_bytes};
    struct heap_key heap = {pending->key.process, T2P_KIND_HEAP, pending->key.heap_name};
    if (!recorder_heap(importer->recorder, heap, &dump.heap))
        return false;
    struct dump_origin origin = {
        .timestamp = {(int64_t)pending->key.timestamp, NO_INDEX},
        .epoch = reader->epoch->id,
        .continues_epoch = table_find(&reader->counters.heaps, &dump.heap) != NULL,
    };
    if (!heap_counters_begin_dump(importer, &reader->counters, &dump) ||
        !resolve_callstacks(reader, pending) ||
        !heap_counters_add(importer, &reader->counters, &dump, pending->samples.items,
                           pending->samples.count))
        return false;
    heap_counters_end_dump(&reader->counters, &dump);
    return reader->counters.is_repeat || dumps_add(importer, &dump, origin);
}

/* The index counts a sequence's packets. After a clear it can go on, or start again. */
static void check_index(struct heap_reader *reader, uint64_t index)
{
    bool is_expected =
        reader->has_index ? index == reader->index + 1 : reader->epoch->may_continue_index;
    reader->importer->health.heap_index_gaps += !is_expected && index != 0;
    reader->counters.gap_count += !is_expected;
    reader->has_index = true;
    reader->index = index;
}

bool heap_reader_add_packet(struct heap_reader *reader, struct span packet, int64_t time_ns)
{
    if (!definitions_add(reader->importer, &reader->android_10, packet))
        return false;
    reader->counters.is_repeat = reader->packet_count++ < reader->epoch->repeated_heap_packets;
    bool continued = false;
    struct cursor cursor = cursor_over(packet);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == NUMBER_TAG(ProfilePacket_continued_tag))
            continued = field.number != 0;
        else if (field.tag == NUMBER_TAG(ProfilePacket_index_tag))
            check_index(reader, field.number);
        else if (field.tag == BYTES_TAG(ProfilePacket_process_dumps_tag) &&
                 !add_process_dump(reader, field.bytes, time_ns))
            return false;
    }
    /* Damage may have hidden `continued`, so only a whole packet can end a dump. */
    if (!importer_was_whole(reader->importer, &cursor) || continued)
        return true;
    bool ok = true;
    for (size_t i = 0; ok && i < reader->pending.count; i++)
        ok = commit_dump(reader, table_at(&reader->pending, i));
    drop_pending(reader);
    return ok;
}
