/* Ids are multiples of 8, from which Eclipse MAT takes the alignment. The graph's objects come
 * first, then the class objects that it lacks, and then the arrays of extra bytes. */
#include "output/hprof.h"

#include <inttypes.h>

#include "output/hprof_layout.h"
#include "output/hprof_records.h"

enum {
    MOST_IDS = UINT32_MAX / 8 - 1,
    MOST_ARRAY_BYTES = INT32_MAX - (4 << 20), /* some readers take a record's length as signed */
    MOST_HEAP_GIB = 64,
};

struct writer {
    const struct java_graph *graph;
    struct hprof_layout layout;
    struct hprof_records records;
    struct buffer *body;
    uint32_t extra_count;
};

static uint32_t id_of(size_t number)
{
    return (uint32_t)(number + 1) * 8;
}

static uint32_t id_of_reference(uint32_t reference)
{
    return reference == NO_INDEX ? 0 : id_of(java_target(reference));
}

static uint32_t id_of_class(const struct writer *writer, uint32_t index)
{
    if (index == NO_INDEX)
        return 0;
    uint32_t object = writer->layout.classes.items[index].object;
    return id_of(object != NO_INDEX ? object : writer->graph->objects.count + index);
}

static bool is_written(const struct writer *writer, uint32_t index)
{
    return index != JAVA_MISSING_TYPE &&
           writer->layout.classes.items[index].shape != SHAPE_CLASS_OBJECT;
}

static const struct written_class *class_of(const struct writer *writer, uint32_t object)
{
    return &writer->layout.classes.items[writer->graph->objects.items[object].type];
}

static unsigned element_bytes(const struct written_class *class)
{
    return class->shape == SHAPE_OBJECT_ARRAY ? HPROF_ID_BYTES
                                              : hprof_primitive(class->element_type).size;
}

static uint32_t declared_size(const struct writer *writer, const struct written_class *class)
{
    if (class->shape != SHAPE_INSTANCE)
        return hprof_layout_array_header(&writer->layout,
                                         hprof_primitive(class->element_type).size);
    return class->least_size < INT32_MAX ? (uint32_t) class->least_size : INT32_MAX;
}

static uint32_t length_for(uint64_t size, uint32_t header, unsigned width)
{
    uint64_t bytes = size > header ? size - header : 0;
    return (uint32_t)(bytes < MOST_ARRAY_BYTES ? bytes : MOST_ARRAY_BYTES) / width;
}

static uint32_t array_length(const struct writer *writer, uint32_t object)
{
    const struct written_class *class = class_of(writer, object);
    uint32_t length = length_for(java_shallow_size(writer->graph, object),
                                 declared_size(writer, class), element_bytes(class));
    uint32_t references = writer->graph->objects.items[object].reference_count;
    return length > references ? length : references;
}

static bool write_start(struct writer *writer, int64_t time_ns)
{
    struct buffer *out = &writer->records.out;
    buffer_append(out, HPROF_MAGIC ".2", sizeof HPROF_MAGIC ".2");
    hprof_append(out, HPROF_ID_BYTES, 4);
    hprof_append(out, time_ns > 0 ? (uint64_t)time_ns / 1000000 : 0, 8);
    hprof_append(writer->body, HPROF_EMPTY_TRACE, 4);
    hprof_append(writer->body, 0, 8); /* no thread, and no frames */
    bool ok = hprof_end_record(&writer->records, HPROF_STACK_TRACE, 0);
    for (uint32_t i = 0; ok && i < writer->layout.classes.count; i++) {
        if (!is_written(writer, i))
            continue;
        hprof_append(writer->body, i, 4);
        hprof_append(writer->body, id_of_class(writer, i), HPROF_ID_BYTES);
        hprof_append(writer->body, HPROF_EMPTY_TRACE, 4);
        hprof_append(writer->body,
                     hprof_class_name(&writer->records, writer->layout.classes.items[i].name),
                     HPROF_ID_BYTES);
        ok = hprof_end_record(&writer->records, HPROF_LOAD_CLASS, 0);
    }
    return ok;
}

static bool add_note(struct writer *writer, enum hprof_note_kind kind, uint32_t id, uint64_t value)
{
    if (!hprof_end_large_record(&writer->records, HPROF_NOTES))
        return false;
    if (writer->body->size == 0)
        buffer_append_text(writer->body, HPROF_NOTES_MAGIC);
    hprof_append(writer->body, kind, 1);
    hprof_append(writer->body, id, HPROF_ID_BYTES);
    hprof_append(writer->body, value, 8);
    return true;
}

static bool needs_size_note(const struct writer *writer, uint32_t object)
{
    const struct written_class *class = class_of(writer, object);
    uint64_t implied = declared_size(writer, class);
    if (class->shape == SHAPE_OBJECT_ARRAY || class->shape == SHAPE_PRIMITIVE_ARRAY)
        implied += (uint64_t)array_length(writer, object) * element_bytes(class);
    return class->shape == SHAPE_CLASS_OBJECT ||
           implied != java_shallow_size(writer->graph, object);
}

static bool write_notes(struct writer *writer)
{
    const struct java_graph *graph = writer->graph;
    bool ok = add_note(writer, HPROF_NOTE_MADE_UP, id_of(graph->objects.count), 0);
    for (uint32_t i = 0; ok && i < graph->types.count; i++) {
        /* Every reference of an instance now has a field. */
        enum java_type_kind kind = graph->types.items[i].kind;
        if (is_written(writer, i) && writer->layout.classes.items[i].shape == SHAPE_INSTANCE)
            ok = add_note(writer, HPROF_NOTE_TYPE_KIND, id_of_class(writer, i),
                          kind == JAVA_KIND_UNNAMED_REFERENCES ? JAVA_KIND_PLAIN : kind);
    }
    for (size_t i = 0; ok && i < graph->roots.count; i++)
        ok = add_note(writer, HPROF_NOTE_ROOT, id_of(graph->roots.items[i].object),
                      graph->roots.items[i].type);
    for (size_t i = 0; ok && i < graph->native_sizes.count; i++) {
        const struct java_size *size = table_at(&graph->native_sizes, i);
        ok = add_note(writer, HPROF_NOTE_NATIVE_SIZE, id_of(size->key), size->bytes);
    }
    for (uint32_t i = 0; ok && i < graph->objects.count; i++) {
        if (graph->objects.items[i].type != JAVA_MISSING_TYPE && needs_size_note(writer, i))
            ok = add_note(writer, HPROF_NOTE_SHALLOW_SIZE, id_of(i), java_shallow_size(graph, i));
    }
    return ok && hprof_end_record(&writer->records, HPROF_NOTES, 0);
}

/* The other kinds of root need a thread, which a heap graph does not tell, or are Android's own. */
static void append_root(struct writer *writer, struct java_root root, uint32_t *thread_count)
{
    bool is_class = class_of(writer, root.object)->shape == SHAPE_CLASS_OBJECT;
    enum hprof_heap_tag tag = root.type == JAVA_ROOT_JNI_GLOBAL      ? HPROF_ROOT_JNI_GLOBAL
                              : root.type == JAVA_ROOT_MONITOR_USED  ? HPROF_ROOT_MONITOR_USED
                              : root.type == JAVA_ROOT_THREAD_OBJECT ? HPROF_ROOT_THREAD_OBJECT
                              : root.type == JAVA_ROOT_STICKY_CLASS && is_class
                                  ? HPROF_ROOT_STICKY_CLASS
                                  : HPROF_ROOT_UNKNOWN;
    hprof_append(writer->body, tag, 1);
    hprof_append(writer->body, id_of(root.object), HPROF_ID_BYTES);
    if (tag == HPROF_ROOT_JNI_GLOBAL)
        hprof_append(writer->body, 0, HPROF_ID_BYTES);
    if (tag == HPROF_ROOT_THREAD_OBJECT) {
        hprof_append(writer->body, ++*thread_count, 4);
        hprof_append(writer->body, HPROF_EMPTY_TRACE, 4);
    }
}

/* Takes the name under construction. */
static void append_field(struct writer *writer, enum hprof_value_type type)
{
    hprof_append(writer->body, hprof_take_name(&writer->records), HPROF_ID_BYTES);
    hprof_append(writer->body, type, 1);
}

/* A field that another class declares keeps that class in its name. */
static void append_reference_field(struct writer *writer, const struct written_class *class,
                                   uint32_t index, const char *usual_owner)
{
    struct java_field field =
        index == NO_INDEX ? (struct java_field){"", ""} : writer->graph->fields.items[index];
    const char *owner = field.owner[0] ? field.owner : usual_owner;
    if (owner && !span_equals(span_of_text(owner), class->name))
        buffer_printf(&writer->records.name, "%s.", owner);
    buffer_append_text(&writer->records.name, field.name);
    append_field(writer, HPROF_OBJECT);
}

static void append_statics(struct writer *writer, const struct written_class *class)
{
    const struct java_graph *graph = writer->graph;
    uint32_t count =
        class->object == NO_INDEX ? 0 : graph->objects.items[class->object].reference_count;
    hprof_append(writer->body, count, 2);
    if (count == 0)
        return;
    struct java_field_cursor fields = java_fields_of(graph, class->object);
    for (uint32_t i = 0; i < count; i++) {
        append_reference_field(writer, class, java_next_field(graph, &fields), "java.lang.Class");
        hprof_append(writer->body, id_of_reference(java_references(graph, class->object)[i]),
                     HPROF_ID_BYTES);
    }
}

static void append_instance_fields(struct writer *writer, const struct written_class *class)
{
    struct buffer *name = &writer->records.name;
    bool has_extra = written_class_has_extra(class);
    bool has_registry_size = class->has_registry_size && class->shape == SHAPE_INSTANCE;
    uint32_t longs = class->padding_bytes / 8, padding_count = longs + class->padding_bytes % 8;
    hprof_append(writer->body, class->field_count + has_extra + has_registry_size + padding_count,
                 2);
    for (uint32_t i = 0; i < class->field_count; i++)
        append_reference_field(writer, class, writer->layout.fields.items[class->first_field + i],
                               NULL);
    if (has_extra) {
        buffer_append_text(name, "$extraBytes");
        append_field(writer, HPROF_OBJECT);
    }
    if (has_registry_size) {
        buffer_append_text(name, HPROF_REGISTRY_SIZE_FIELD);
        append_field(writer, HPROF_LONG);
    }
    for (uint32_t i = 0; i < padding_count; i++) {
        buffer_printf(name, "$padding%" PRIu32, i);
        append_field(writer, i < longs ? HPROF_LONG : HPROF_BYTE);
    }
}

static void append_start_of(struct writer *writer, enum hprof_heap_tag tag, uint32_t id)
{
    hprof_append(writer->body, tag, 1);
    hprof_append(writer->body, id, HPROF_ID_BYTES);
    hprof_append(writer->body, HPROF_EMPTY_TRACE, 4);
}

static void append_class(struct writer *writer, uint32_t index)
{
    enum {
        UNKNOWN_IDS = 5 /* the loader, the signers, the protection domain and two spare */
    };
    const struct written_class *class = &writer->layout.classes.items[index];
    append_start_of(writer, HPROF_CLASS, id_of_class(writer, index));
    hprof_append(writer->body, id_of_class(writer, class->superclass), HPROF_ID_BYTES);
    for (unsigned i = 0; i < UNKNOWN_IDS; i++)
        hprof_append(writer->body, 0, HPROF_ID_BYTES);
    hprof_append(writer->body, declared_size(writer, class), 4);
    hprof_append(writer->body, 0, 2); /* no constants */
    append_statics(writer, class);
    append_instance_fields(writer, class);
}

/* A long run ends its segment, so that it never has to be held. */
static bool append_zeros(struct writer *writer, uint32_t count)
{
    enum {
        LONG_RUN = 64 << 10
    };
    if (count >= LONG_RUN)
        return hprof_end_record(&writer->records, HPROF_HEAP_DUMP_SEGMENT, count);
    uint8_t *room = buffer_room(writer->body, count);
    if (room) {
        memset(room, 0, count);
        writer->body->size += count;
    }
    return room != NULL;
}

static bool write_primitive_array(struct writer *writer, uint32_t id, unsigned type,
                                  uint32_t length)
{
    append_start_of(writer, HPROF_PRIMITIVE_ARRAY, id);
    hprof_append(writer->body, length, 4);
    hprof_append(writer->body, type, 1);
    return append_zeros(writer, length * hprof_primitive(type).size);
}

static bool write_object_array(struct writer *writer, uint32_t object)
{
    struct java_object row = writer->graph->objects.items[object];
    uint32_t length = array_length(writer, object);
    append_start_of(writer, HPROF_OBJECT_ARRAY, id_of(object));
    hprof_append(writer->body, length, 4);
    hprof_append(writer->body, id_of_class(writer, row.type), HPROF_ID_BYTES);
    for (uint32_t i = 0; i < row.reference_count; i++)
        hprof_append(writer->body, id_of_reference(java_references(writer->graph, object)[i]),
                     HPROF_ID_BYTES);
    return append_zeros(writer, (length - row.reference_count) * HPROF_ID_BYTES);
}

static bool write_instance(struct writer *writer, uint32_t object)
{
    const struct java_graph *graph = writer->graph;
    const struct written_class *class = class_of(writer, object);
    append_start_of(writer, HPROF_INSTANCE, id_of(object));
    hprof_append(writer->body, id_of_class(writer, graph->objects.items[object].type),
                 HPROF_ID_BYTES);
    hprof_append(writer->body, class->value_bytes, 4);
    uint8_t *values = buffer_room(writer->body, class->value_bytes);
    if (!values)
        return false;
    memset(values, 0, class->value_bytes);
    writer->body->size += class->value_bytes;
    struct slot_cursor slots = hprof_layout_slots(&writer->layout, object);
    for (uint32_t i = 0; i < graph->objects.items[object].reference_count; i++)
        hprof_put_u4(values + hprof_layout_next_offset(&writer->layout, &slots),
                     id_of_reference(java_references(graph, object)[i]));

    uint8_t *rest = values + (size_t) class->field_count * HPROF_ID_BYTES;
    if (class->has_registry_size) {
        uint8_t *size = rest + (written_class_has_extra(class) ? HPROF_ID_BYTES : 0);
        hprof_put_u4(size, (uint32_t)(java_size_in(&graph->registry_sizes, object) >> 32));
        hprof_put_u4(size + 4, (uint32_t)java_size_in(&graph->registry_sizes, object));
    }
    uint64_t extra = java_shallow_size(graph, object) - class->least_size;
    uint32_t header = hprof_layout_array_header(&writer->layout, 1);
    if (extra == 0 || extra < header)
        return true;
    uint32_t id =
        id_of(graph->objects.count + writer->layout.classes.count + writer->extra_count++);
    hprof_put_u4(rest, id);
    return write_primitive_array(writer, id, HPROF_BYTE, length_for(extra, header, 1));
}

static bool write_object(struct writer *writer, uint32_t object)
{
    const struct written_class *class = class_of(writer, object);
    if (!is_written(writer, writer->graph->objects.items[object].type))
        return true;
    if (class->shape == SHAPE_PRIMITIVE_ARRAY)
        return write_primitive_array(writer, id_of(object), class->element_type,
                                     array_length(writer, object));
    return class->shape == SHAPE_INSTANCE ? write_instance(writer, object)
                                          : write_object_array(writer, object);
}

static bool write_heap(struct writer *writer)
{
    const struct java_graph *graph = writer->graph;
    struct hprof_records *records = &writer->records;
    bool ok = true;
    /* Some readers want every string before the heap, so the classes are one segment. */
    for (uint32_t i = 0; i < writer->layout.classes.count; i++) {
        if (is_written(writer, i))
            append_class(writer, i);
    }
    uint32_t thread_count = 0;
    for (size_t i = 0; ok && i < graph->roots.count; i++) {
        ok = hprof_end_large_record(records, HPROF_HEAP_DUMP_SEGMENT);
        append_root(writer, graph->roots.items[i], &thread_count);
    }
    for (uint32_t i = 0; ok && i < graph->objects.count; i++)
        ok = hprof_end_large_record(records, HPROF_HEAP_DUMP_SEGMENT) && write_object(writer, i);
    return ok &&
           (writer->body->size == 0 || hprof_end_record(records, HPROF_HEAP_DUMP_SEGMENT, 0)) &&
           hprof_end_record(records, HPROF_HEAP_DUMP_END, 0) &&
           sink_drain(records->sink, &records->out, records->error);
}

static bool check_limits(const struct writer *writer, struct error *error)
{
    const struct java_graph *graph = writer->graph;
    uint64_t bytes = 0;
    bool has_long_array = false;
    for (uint32_t i = 0; i < graph->objects.count; i++) {
        bytes = java_add_sizes(bytes, java_shallow_size(graph, i));
        bytes = java_add_sizes(bytes, class_of(writer, i)->value_bytes);
        has_long_array |=
            graph->objects.items[i].reference_count > MOST_ARRAY_BYTES / HPROF_ID_BYTES;
    }
    return (bytes <= (uint64_t)MOST_HEAP_GIB << 30 && !has_long_array &&
            2 * graph->objects.count + writer->layout.classes.count <= MOST_IDS) ||
           fail(error, T2P_ERROR_LIMIT,
                "the Java heap is past the limits of what is written as HPROF: %d GiB, %d million "
                "objects, and %d million references in one array",
                MOST_HEAP_GIB, MOST_IDS / 2 / 1000000, MOST_ARRAY_BYTES / HPROF_ID_BYTES / 1000000);
}

bool hprof_write(const struct java_graph *graph, bool is_incomplete, int64_t time_ns,
                 const struct sink *sink, struct error *error)
{
    if (graph->roots.count == 0)
        return fail(error, T2P_ERROR_NO_PROFILE,
                    "the Java heap has no roots, so no object is reachable");
    struct writer writer = {.graph = graph, .records = {.sink = sink, .error = error}};
    writer.body = &writer.records.body;
    bool ok = hprof_layout_make(&writer.layout, graph, error) && check_limits(&writer, error) &&
              write_start(&writer, time_ns) &&
              (!is_incomplete || add_note(&writer, HPROF_NOTE_INCOMPLETE, 0, 0)) &&
              write_notes(&writer) && write_heap(&writer);
    hprof_layout_free(&writer.layout);
    hprof_records_free(&writer.records);
    return ok;
}
