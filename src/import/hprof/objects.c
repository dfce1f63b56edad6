#include "import/hprof/objects.h"

#include "import/hprof/classes.h"
#include "trace/damage.h"

/* A function that reads a sub-record consumes all of it. If it is malformed, it consumes none. */
struct segment {
    struct hprof_reader *reader;
    struct stream *stream;
    uint64_t end; /* as an offset in the stream */
};

static bool holds(const struct segment *segment, uint64_t size)
{
    return size <= segment->end - segment->stream->offset;
}

/* The `size` bytes after the tag, or NULL. */
static inline const uint8_t *peek_body(const struct segment *segment, size_t size)
{
    const uint8_t *tag = holds(segment, 1 + size) ? hprof_peek(segment->reader, 1 + size) : NULL;
    return tag ? tag + 1 : NULL;
}

struct root_format {
    bool exists;
    uint8_t type;
    uint8_t more_ids;
    uint8_t more_bytes; /* for a thread, and a frame or a stack trace */
};

static bool read_root(struct segment *segment, uint8_t tag)
{
    static const struct root_format formats[UINT8_MAX + 1] = {
        [HPROF_ROOT_UNKNOWN] = {true, JAVA_ROOT_UNKNOWN, 0, 0},
        [HPROF_ROOT_JNI_GLOBAL] = {true, JAVA_ROOT_JNI_GLOBAL, 1, 0},
        [HPROF_ROOT_JNI_LOCAL] = {true, JAVA_ROOT_JNI_LOCAL, 0, 8},
        [HPROF_ROOT_JAVA_FRAME] = {true, JAVA_ROOT_JAVA_FRAME, 0, 8},
        [HPROF_ROOT_NATIVE_STACK] = {true, JAVA_ROOT_NATIVE_STACK, 0, 4},
        [HPROF_ROOT_STICKY_CLASS] = {true, JAVA_ROOT_STICKY_CLASS, 0, 0},
        [HPROF_ROOT_THREAD_BLOCK] = {true, JAVA_ROOT_THREAD_BLOCK, 0, 4},
        [HPROF_ROOT_MONITOR_USED] = {true, JAVA_ROOT_MONITOR_USED, 0, 0},
        [HPROF_ROOT_THREAD_OBJECT] = {true, JAVA_ROOT_THREAD_OBJECT, 0, 8},
        [HPROF_ROOT_INTERNED_STRING] = {true, JAVA_ROOT_INTERNED_STRING, 0, 0},
        [HPROF_ROOT_FINALIZING] = {true, JAVA_ROOT_FINALIZING, 0, 0},
        [HPROF_ROOT_DEBUGGER] = {true, JAVA_ROOT_DEBUGGER, 0, 0},
        [HPROF_ROOT_REFERENCE_CLEANUP] = {true, JAVA_ROOT_REFERENCE_CLEANUP, 0, 0},
        [HPROF_ROOT_VM_INTERNAL] = {true, JAVA_ROOT_VM_INTERNAL, 0, 0},
        [HPROF_ROOT_JNI_MONITOR] = {true, JAVA_ROOT_JNI_MONITOR, 0, 8},
        /* These have the size of a root, and say nothing that is needed. */
        [HPROF_UNREACHABLE] = {true, JAVA_NO_ROOT, 0, 0},
        [HPROF_HEAP_NAME] = {true, JAVA_NO_ROOT, 0, 4},
    };
    struct hprof_reader *reader = segment->reader;
    struct root_format format = formats[tag];
    size_t size = (size_t)reader->id_size * (1U + format.more_ids) + format.more_bytes;
    const uint8_t *body = format.exists ? peek_body(segment, size) : NULL;
    if (!body)
        return true;
    uint64_t id = hprof_id(reader, body);
    stream_consume(segment->stream, 1 + size);
    return format.type == JAVA_NO_ROOT || reader->heap->first_made_up_id != 0 ||
           java_builder_add_fact(&reader->heap->builder, JAVA_FACT_ROOT, id, format.type);
}

static bool read_class(struct segment *segment)
{
    uint64_t most = segment->end - segment->stream->offset - 1;
    size_t size = hprof_measure_class(segment->reader, 1, most);
    if (size == 0)
        return true;
    bool ok = hprof_add_class(segment->reader, peek_body(segment, size));
    stream_consume(segment->stream, 1 + size);
    return ok;
}

/* Its id, a stack trace, its class, and the size of its values. */
static size_t instance_head_bytes(const struct hprof_reader *reader)
{
    return 2 * (size_t)reader->id_size + 8;
}

static bool add_laid_out_instance(struct hprof_reader *reader, const struct hprof_class *class,
                                  uint64_t id, const uint8_t *values)
{
    struct java_builder *builder = &reader->heap->builder;
    uint32_t count = class->reference_count;
    uint64_t *ids = java_builder_room(builder, (size_t)1 + count);
    if (!ids)
        return false;
    ids[0] = id;
    for (uint32_t i = 0; i < count; i++)
        ids[1 + i] =
            hprof_id(reader, values + reader->heap->offsets.items[class->first_layout_offset + i]);
    builder->batch.ids.count += (size_t)1 + count;
    if (class->registry_size_offset != NO_INDEX) {
        uint64_t bytes = hprof_u8(values + class->registry_size_offset);
        if (bytes <= INT64_MAX &&
            !java_builder_add_fact(builder, JAVA_FACT_REGISTRY_SIZE, id, bytes))
            return false;
    }
    return java_builder_end_object(builder, class->type, 0, count, NO_INDEX);
}

static bool add_instance(struct hprof_reader *reader, const uint8_t *record, bool may_wait)
{
    struct hprof_heap *heap = reader->heap;
    size_t head = instance_head_bytes(reader);
    uint64_t id = hprof_id(reader, record);
    uint32_t value_bytes = hprof_u4(record + head - 4), index;
    if (!hprof_is_real(heap, id))
        return true;
    if (!hprof_find_class(reader, hprof_id(reader, record + reader->id_size + 4), &index))
        return false;
    const struct hprof_class *class = hprof_class_at(heap, index);
    if (!class->has_layout && !hprof_lay_out_class(reader, index, value_bytes))
        return false;
    if (class->has_layout && class->layout_bytes <= value_bytes)
        return add_laid_out_instance(reader, class, id, record + head);
    if (may_wait) {
        buffer_append(&heap->early_instances, record, head + value_bytes);
        return !heap->early_instances.failed;
    }
    heap->unreadable_instances++;
    return array_append(&heap->builder.batch.ids, id) &&
           java_builder_end_object(&heap->builder, class->type, class->is_dumped ? 0 : value_bytes,
                                   0, NO_INDEX);
}

static bool read_instance(struct segment *segment)
{
    size_t head = instance_head_bytes(segment->reader);
    const uint8_t *record = peek_body(segment, head);
    uint64_t size = record ? head + (uint64_t)hprof_u4(record + head - 4) : 0;
    if (!record || !holds(segment, 1 + size))
        return true;
    if (!hprof_check_size(segment->reader, "an instance", size))
        return false;
    record = peek_body(segment, (size_t)size);
    if (!record)
        return true;
    bool ok = add_instance(segment->reader, record, true);
    stream_consume(segment->stream, 1 + (size_t)size);
    return ok;
}

bool hprof_add_early_instances(struct hprof_reader *reader)
{
    struct buffer *records = &reader->heap->early_instances;
    size_t head = instance_head_bytes(reader);
    bool ok = true;
    for (size_t at = 0; ok && at < records->size;
         at += head + hprof_u4(records->data + at + head - 4))
        ok = add_instance(reader, records->data + at, false);
    buffer_free(records);
    return ok;
}

/* Appends the ids that are not null, up to a cut. */
static bool read_elements(struct segment *segment, uint32_t count)
{
    enum {
        MOST_AT_ONCE = 4096
    };
    struct hprof_reader *reader = segment->reader;
    struct java_builder *builder = &reader->heap->builder;
    for (size_t step; count > 0; count -= (uint32_t)step) {
        step = count < MOST_AT_ONCE ? count : MOST_AT_ONCE;
        const uint8_t *elements = hprof_peek(reader, step * reader->id_size);
        if (!elements)
            return true;
        uint64_t *ids = java_builder_room(builder, step);
        if (!ids)
            return false;
        size_t kept = 0;
        for (size_t i = 0; i < step; i++) {
            ids[kept] = hprof_id(reader, elements + i * reader->id_size);
            kept += ids[kept] != 0;
        }
        builder->batch.ids.count += kept;
        stream_consume(segment->stream, step * reader->id_size);
    }
    return true;
}

/* Its id, a stack trace, the number of elements, its class and the elements. */
static bool read_object_array(struct segment *segment)
{
    struct hprof_reader *reader = segment->reader;
    struct java_builder *builder = &reader->heap->builder;
    size_t head = 2 * (size_t)reader->id_size + 8, first_id = builder->batch.ids.count;
    const uint8_t *record = peek_body(segment, head);
    uint32_t count = record ? hprof_u4(record + reader->id_size + 4) : 0, index;
    uint64_t bytes = (uint64_t)count * reader->id_size;
    if (!record || !holds(segment, 1 + head + bytes))
        return true;
    uint64_t id = hprof_id(reader, record);
    if (!hprof_find_class(reader, hprof_id(reader, record + reader->id_size + 8), &index) ||
        !array_append(&builder->batch.ids, id))
        return false;
    stream_consume(segment->stream, 1 + head);
    if (!read_elements(segment, count))
        return false;
    if (reader->is_cut || !hprof_is_real(reader->heap, id)) {
        builder->batch.ids.count = first_id;
        return true;
    }
    uint32_t type = hprof_class_at(reader->heap, index)->type;
    return java_builder_end_object(builder, type,
                                   builder->graph.types.items[type].object_size + bytes,
                                   builder->batch.ids.count - first_id - 1, NO_INDEX);
}

/* Its id, a stack trace, the number of elements, their type and, usually, the elements. */
static bool read_primitive_array(struct segment *segment, bool has_data)
{
    struct hprof_reader *reader = segment->reader;
    struct hprof_heap *heap = reader->heap;
    size_t head = (size_t)reader->id_size + 9;
    const uint8_t *record = peek_body(segment, head);
    if (!record)
        return true;
    unsigned element = record[head - 1];
    uint64_t id = hprof_id(reader, record);
    uint64_t bytes = (uint64_t)hprof_u4(record + head - 5) * hprof_primitive(element).size;
    uint64_t size = 1 + head + (has_data ? bytes : 0);
    if (hprof_primitive(element).size == 0 || !holds(segment, size) || !hprof_skip(reader, size) ||
        !hprof_is_real(heap, id))
        return true;
    uint32_t type;
    return hprof_find_array_type(reader, element, &type) &&
           array_append(&heap->builder.batch.ids, id) &&
           java_builder_end_object(&heap->builder, type, heap->array_header_bytes[element] + bytes,
                                   0, NO_INDEX);
}

static bool read_sub_record(struct segment *segment, uint8_t tag)
{
    switch (tag) {
    case HPROF_CLASS:
        return read_class(segment);
    case HPROF_INSTANCE:
        return read_instance(segment);
    case HPROF_OBJECT_ARRAY:
        return read_object_array(segment);
    case HPROF_PRIMITIVE_ARRAY:
    case HPROF_PRIMITIVE_ARRAY_WITHOUT_DATA:
        return read_primitive_array(segment, tag == HPROF_PRIMITIVE_ARRAY);
    default:
        return read_root(segment, tag);
    }
}

bool hprof_read_segment(struct hprof_reader *reader, uint32_t size)
{
    struct stream *stream = reader->file->stream;
    struct segment segment = {reader, stream, stream->offset + size};
    while (stream->offset < segment.end) {
        uint64_t start = stream->offset;
        const uint8_t *tag = hprof_peek(reader, 1);
        if (tag && !read_sub_record(&segment, *tag))
            return false;
        if (reader->is_cut)
            return true;
        if (stream->offset > start)
            continue;
        /* A sub-record has no length, so the next one cannot be found. */
        reader->heap->has_lost_records = true;
        hprof_skip(reader, segment.end - start);
        return damage_skipped(reader->file->damage, reader->file->place, start,
                              stream->offset - start,
                              "a record of the heap dump is damaged or unknown, so the objects "
                              "and roots after it in its segment are missing");
    }
    return true;
}
