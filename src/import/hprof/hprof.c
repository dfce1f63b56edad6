/* The file's header and top-level records, and the start and the end of each heap dump. */
#include "import/hprof/hprof.h"

#include <inttypes.h>
#include <unistr.h>

#include "base/text.h"
#include "import/hprof/classes.h"
#include "import/hprof/objects.h"
#include "java/linking.h"
#include "store/recorder_java.h"
#include "store/statistics.h"
#include "trace/damage.h"

bool hprof_recognize(struct span head)
{
    return span_starts_with(head, HPROF_MAGIC);
}

static void free_heap(struct hprof_reader *reader)
{
    struct hprof_heap *heap = reader->heap;
    if (!heap)
        return;
    java_builder_free(&heap->builder);
    table_free(&heap->classes);
    free(heap->offsets.items);
    buffer_free(&heap->early_instances);
    free(heap);
    reader->heap = NULL;
}

static bool begin_heap(struct hprof_reader *reader, uint32_t microseconds)
{
    if (reader->heap)
        return true;
    struct hprof_heap *heap = reader->heap = calloc(1, sizeof *heap);
    if (!heap)
        return false;
    heap->classes = TABLE_OF(struct hprof_class);
    heap->time_ns = reader->start_ns + (int64_t)microseconds * 1000;
    /* Dumps of one time would be added up. */
    heap->time_ns += heap->time_ns == reader->last_dump_ns;
    reader->last_dump_ns = heap->time_ns;
    return java_builder_init(&heap->builder, reader->recorder->workers, reader->recorder->error);
}

static bool report_health(struct hprof_reader *reader, uint32_t process, bool is_damaged,
                          const struct java_graph_notes *notes)
{
    struct recorder *recorder = reader->recorder;
    const struct hprof_heap *heap = reader->heap;
    struct warning about = {.process = NO_INDEX, .kinds = T2P_KIND_JAVA_HEAP};
    struct warning damage = {.process = NO_INDEX, .kinds = T2P_KIND_JAVA_HEAP, .is_damage = true};
    bool is_rootless = heap->builder.graph.roots.count == 0;
    return recorder_statistic(recorder, process, STAT_INCOMPLETE_GRAPHS, notes->is_incomplete) &&
           recorder_statistic(recorder, process, STAT_ROOTLESS_GRAPHS, is_rootless) &&
           recorder_statistic(recorder, process, STAT_FOLDED_OBJECTS, notes->folded_objects) &&
           (heap->unreadable_instances == 0 ||
            recorder_warn(recorder, damage,
                          "%" PRIu64 " Java object%s a class that is missing or does not fit, so "
                          "what they refer to is unknown",
                          heap->unreadable_instances,
                          heap->unreadable_instances == 1 ? " has" : "s have")) &&
           (!heap->is_noted_incomplete ||
            recorder_warn(recorder, damage,
                          "the file was written from an incomplete heap graph, so objects are "
                          "missing; record again")) &&
           (!is_damaged ||
            recorder_warn(recorder, damage,
                          "the heap dump is incomplete, so objects that nothing is seen to hold "
                          "are counted as roots (ROOT_UNKNOWN), even garbage; dump it again")) &&
           (!is_rootless ||
            recorder_warn(recorder, about,
                          "the heap dump has no roots, so no object is reachable")) &&
           (notes->folded_objects == 0 ||
            recorder_warn(recorder, about, JAVA_FOLDED_WARNING, notes->folded_objects,
                          notes->folded_objects == 1 ? " is" : "s are", MAX_JAVA_TREE_DEPTH));
}

static bool record_heap(struct hprof_reader *reader, bool has_end)
{
    struct recorder *recorder = reader->recorder;
    struct hprof_heap *heap = reader->heap;
    struct java_graph *graph = &heap->builder.graph;
    if (!hprof_add_early_instances(reader) || !hprof_finish_classes(reader) ||
        !java_builder_finish(&heap->builder, recorder_keeps_java_graphs(recorder)))
        return false;
    if (graph->objects.count == 0)
        return true;
    bool is_damaged = !has_end || heap->has_lost_records || heap->unreadable_instances > 0;
    struct java_graph_notes notes = {.is_incomplete = is_damaged || heap->is_noted_incomplete};
    if (is_damaged && !java_root_orphans(graph))
        return false;
    struct dump dump = {.timestamp_ns = heap->time_ns,
                        .packet_time_ns = heap->time_ns,
                        .changed = graph->roots.count > 0,
                        .stands_alone = true};
    struct heap_key key = {.kind = T2P_KIND_JAVA_HEAP};
    recorder_cover_time(recorder, heap->time_ns);
    return recorder_process(recorder, (struct process_key){.pid = UNKNOWN_TASK}, &key.process) &&
           recorder_java_graph(recorder, key.process, graph, &notes) &&
           recorder_heap(recorder, key, &dump.heap) &&
           recorder_dump(recorder, &dump, &(uint32_t){0}) &&
           report_health(reader, key.process, is_damaged, &notes);
}

static bool end_heap(struct hprof_reader *reader, bool has_end)
{
    bool ok = !reader->heap || record_heap(reader, has_end);
    free_heap(reader);
    return ok;
}

static void forget_names(struct hprof_reader *reader)
{
    table_free(&reader->strings);
    table_free(&reader->class_names);
    arena_free(&reader->text);
}

static bool read_header(struct hprof_reader *reader)
{
    enum {
        VERSION_BYTES = sizeof HPROF_MAGIC ".2",
        HEADER_BYTES = VERSION_BYTES + 12,
    };
    /* The year 2200. A later time is no time. */
    const uint64_t latest_ms = UINT64_C(7258118400000);
    const uint8_t *header = hprof_peek(reader, HEADER_BYTES);
    if (!header)
        return true;
    reader->id_size = hprof_u4(header + VERSION_BYTES);
    if (header[VERSION_BYTES - 1] != '\0' || (reader->id_size != 4 && reader->id_size != 8))
        return fail(reader->recorder->error, T2P_ERROR_BAD_INPUT,
                    "the header of the HPROF file is damaged, or was copied as text; dump the "
                    "heap again, and fetch it with `adb pull` or as binary");
    uint64_t time_ms = hprof_u8(header + VERSION_BYTES + 4);
    reader->start_ns = time_ms < latest_ms ? (int64_t)time_ms * 1000000 : 0;
    forget_names(reader);
    return hprof_skip(reader, HEADER_BYTES);
}

/* Java writes a character above U+FFFF as two surrogates of three bytes each. Returns the size
 * of the text in UTF-8. */
static size_t join_surrogates(uint8_t *text, size_t size)
{
    size_t kept = 0;
    for (size_t at = 0; at < size;) {
        const uint8_t *pair = text + at;
        if (size - at < 6 || pair[0] != 0xed || pair[1] >> 4 != 0xa || pair[3] != 0xed ||
            pair[4] >> 4 != 0xb) {
            text[kept++] = text[at++];
            continue;
        }
        ucs4_t character = 0x10000 + ((pair[1] & 0xfU) << 16 | (pair[2] & 0x3fU) << 10 |
                                      (pair[4] & 0xfU) << 6 | (pair[5] & 0x3fU));
        kept += (size_t)u8_uctomb(text + kept, character, 4);
        at += 6;
    }
    return kept;
}

static bool add_string(struct hprof_reader *reader, struct span body)
{
    if (body.size < reader->id_size)
        return true;
    struct span text = span_after(body, reader->id_size);
    uint8_t *copy = arena_allocate(&reader->text, text.size + 1);
    struct hprof_string *string =
        copy ? table_intern(&reader->strings, &(uint64_t){hprof_id(reader, body.data)}, NULL)
             : NULL;
    if (!string)
        return false;
    memcpy(copy, text.data, text.size);
    string->text = (struct span){copy, join_surrogates(copy, text.size)};
    return true;
}

/* A serial number, the class, a stack trace and the name. */
static bool add_class_name(struct hprof_reader *reader, struct span body)
{
    if (body.size < 2 * (size_t)reader->id_size + 8)
        return true;
    struct hprof_class_name *name =
        table_intern(&reader->class_names, &(uint64_t){hprof_id(reader, body.data + 4)}, NULL);
    if (name)
        name->string = hprof_id(reader, body.data + reader->id_size + 8);
    return name != NULL;
}

static bool add_note(struct hprof_reader *reader, unsigned kind, uint64_t id, uint64_t value)
{
    struct hprof_heap *heap = reader->heap;
    uint32_t index;
    switch (kind) {
    case HPROF_NOTE_MADE_UP:
        heap->first_made_up_id = id;
        return true;
    case HPROF_NOTE_INCOMPLETE:
        heap->is_noted_incomplete = true;
        return true;
    case HPROF_NOTE_ROOT:
        return java_builder_add_fact(&heap->builder, JAVA_FACT_ROOT, id,
                                     value < JAVA_NO_ROOT ? value : JAVA_ROOT_UNKNOWN);
    case HPROF_NOTE_SHALLOW_SIZE:
        return java_builder_add_fact(&heap->builder, JAVA_FACT_SHALLOW_SIZE, id, value);
    case HPROF_NOTE_NATIVE_SIZE:
        return java_builder_add_fact(&heap->builder, JAVA_FACT_NATIVE_SIZE, id, value);
    case HPROF_NOTE_TYPE_KIND:
        if (!hprof_find_class(reader, id, &index))
            return false;
        hprof_class_at(heap, index)->has_noted_kind = true;
        heap->builder.graph.types.items[hprof_class_at(heap, index)->type].kind =
            value < JAVA_KIND_COUNT ? (enum java_type_kind)value : JAVA_KIND_PLAIN;
        return true;
    default:
        return true;
    }
}

static bool add_notes(struct hprof_reader *reader, struct span body, uint32_t microseconds)
{
    if (!span_starts_with(body, HPROF_NOTES_MAGIC))
        return true;
    size_t size = (size_t)reader->id_size + 9;
    bool ok = begin_heap(reader, microseconds);
    for (body = span_after(body, strlen(HPROF_NOTES_MAGIC)); ok && body.size >= size;
         body = span_after(body, size))
        ok = add_note(reader, body.data[0], hprof_id(reader, body.data + 1),
                      hprof_u8(body.data + size - 8));
    return ok;
}

static bool read_whole_record(struct hprof_reader *reader, uint8_t tag, uint32_t microseconds,
                              uint32_t size)
{
    if (!hprof_check_size(reader, "a name", size))
        return false;
    struct span body = {hprof_peek(reader, size), size};
    if (!body.data)
        return true;
    bool ok = tag == HPROF_STRING       ? add_string(reader, body)
              : tag == HPROF_LOAD_CLASS ? add_class_name(reader, body)
                                        : add_notes(reader, body, microseconds);
    return ok && hprof_skip(reader, size);
}

static bool read_record(struct hprof_reader *reader)
{
    const uint8_t *head = hprof_peek(reader, HPROF_RECORD_HEAD_BYTES);
    if (!head)
        return true;
    uint8_t tag = head[0];
    uint32_t microseconds = hprof_u4(head + 1), size = hprof_u4(head + 5);
    hprof_skip(reader, HPROF_RECORD_HEAD_BYTES);
    switch (tag) {
    case HPROF_STRING:
    case HPROF_LOAD_CLASS:
    case HPROF_NOTES:
        return read_whole_record(reader, tag, microseconds, size);
    case HPROF_HEAP_DUMP:
    case HPROF_HEAP_DUMP_SEGMENT:
        return begin_heap(reader, microseconds) && hprof_read_segment(reader, size) &&
               (tag == HPROF_HEAP_DUMP_SEGMENT || reader->is_cut || end_heap(reader, true));
    default:
        hprof_skip(reader, size);
        return tag != HPROF_HEAP_DUMP_END || end_heap(reader, true);
    }
}

/* Files that were joined with `cat` are a series of dumps. */
static bool read_records(struct hprof_reader *reader)
{
    const struct input_file *file = reader->file;
    bool ok = true;
    for (struct span next;
         ok && !reader->is_cut && (next = stream_peek(file->stream, sizeof HPROF_MAGIC)).size > 0;)
        ok = hprof_recognize(next) ? end_heap(reader, false) && read_header(reader)
                                   : read_record(reader);
    if (!ok || stream_has_fault(file->stream))
        return ok;
    stream_drain(file->stream);
    bool is_cut = reader->is_cut || reader->heap;
    return (!is_cut || damage_cut(file->damage, file->place, file->stream->offset, 0)) &&
           end_heap(reader, false);
}

bool hprof_import(const struct input_file *file, struct recorder *recorder)
{
    struct hprof_reader reader = {
        .file = file,
        .recorder = recorder,
        .last_dump_ns = -1,
        .strings = TABLE_OF(struct hprof_string),
        .class_names = TABLE_OF(struct hprof_class_name),
    };
    bool ok = read_records(&reader);
    free_heap(&reader);
    forget_names(&reader);
    buffer_free(&reader.name);
    return ok;
}
