#include "import/hprof/classes.h"

#include <inttypes.h>

static struct span string_of(const struct hprof_reader *reader, uint64_t id)
{
    const struct hprof_string *string = table_find(&reader->strings, &id);
    return string ? string->text : span_of_text("");
}

static const char *primitive_of_letter(uint8_t letter)
{
    for (unsigned type = HPROF_BOOLEAN; type < HPROF_VALUE_TYPE_END; type++) {
        if (hprof_primitive(type).letter == (char)letter)
            return hprof_primitive(type).name;
    }
    return NULL;
}

/* The JVM's "[Ljava/lang/Object;" is Android's "java.lang.Object[]". */
static void append_source_name(struct buffer *out, struct span name)
{
    size_t dimensions = 0;
    while (dimensions < name.size && name.data[dimensions] == '[')
        dimensions++;
    struct span element = span_after(name, dimensions);
    if (dimensions > 0 && element.size == 1 && primitive_of_letter(element.data[0]))
        name = span_of_text(primitive_of_letter(element.data[0]));
    else if (dimensions > 0 && element.size >= 2 && element.data[0] == 'L' &&
             element.data[element.size - 1] == ';')
        name = (struct span){element.data + 1, element.size - 2};
    else
        dimensions = 0;
    for (size_t i = 0; i < name.size; i++)
        buffer_append(out, name.data[i] == '/' ? (const uint8_t *)"." : &name.data[i], 1);
    while (dimensions-- > 0)
        buffer_append_text(out, "[]");
}

/* Its name is the one under construction, which is then started anew. */
static bool add_type(struct hprof_reader *reader, uint32_t *type)
{
    struct java_builder *builder = &reader->heap->builder;
    const char *name =
        reader->name.failed ? NULL : java_builder_text(builder, buffer_span(&reader->name));
    reader->name.size = 0;
    if (!name || !java_builder_add_type(builder, type))
        return false;
    builder->graph.types.items[*type].name = name;
    return true;
}

static struct java_type *type_of(struct hprof_heap *heap, const struct hprof_class *class)
{
    return &heap->builder.graph.types.items[class->type];
}

bool hprof_find_class(struct hprof_reader *reader, uint64_t id, uint32_t *index)
{
    bool is_new;
    if (!table_intern_index(&reader->heap->classes, &id, index, &is_new))
        return false;
    if (!is_new)
        return true;
    struct hprof_class *class = hprof_class_at(reader->heap, *index);
    class->superclass = class->registry_size_offset = NO_INDEX;
    const struct hprof_class_name *loaded = table_find(&reader->class_names, &id);
    if (loaded && table_find(&reader->strings, &loaded->string))
        append_source_name(&reader->name, string_of(reader, loaded->string));
    else
        buffer_printf(&reader->name, "[unnamed class 0x%" PRIx64 "]", id);
    return add_type(reader, &class->type);
}

bool hprof_find_array_type(struct hprof_reader *reader, unsigned element_type, uint32_t *type)
{
    uint32_t *known = &reader->heap->array_types[element_type];
    if (*known == JAVA_MISSING_TYPE) {
        buffer_printf(&reader->name, "%s[]", hprof_primitive(element_type).name);
        if (!add_type(reader, known))
            return false;
    }
    *type = *known;
    return true;
}

/* Its id, a stack trace, the superclass and five more ids, and the size of an instance. */
static size_t class_head_bytes(const struct hprof_reader *reader)
{
    return 7 * (size_t)reader->id_size + 8;
}

/* The head is followed by three lists, each after 2 bytes of count. An entry is a key, a type and,
 * but for an instance field, a value. */
enum class_list {
    CONSTANTS,
    STATICS,
    INSTANCE_FIELDS,
    LIST_COUNT
};

size_t hprof_measure_class(struct hprof_reader *reader, size_t ahead, uint64_t most)
{
    size_t size = class_head_bytes(reader);
    for (unsigned list = 0; list < LIST_COUNT; list++) {
        size += 2;
        const uint8_t *record = size <= most ? hprof_peek(reader, ahead + size) : NULL;
        if (!record)
            return 0;
        for (uint32_t left = hprof_u2(record + ahead + size - 2); left > 0; left--) {
            size += (list == CONSTANTS ? 2 : reader->id_size) + 1;
            record = size <= most ? hprof_peek(reader, ahead + size) : NULL;
            unsigned value_size = record ? hprof_value_size(reader, record[ahead + size - 1]) : 0;
            if (value_size == 0)
                return 0;
            size += list == INSTANCE_FIELDS ? 0 : value_size;
        }
    }
    return size;
}

static bool list_field(struct hprof_reader *reader, const char *owner, const uint8_t *name_id)
{
    struct java_builder *builder = &reader->heap->builder;
    uint32_t field;
    return java_builder_add_field(builder, &field) &&
           java_builder_name_field(builder, field, span_of_text(owner),
                                   string_of(reader, hprof_id(reader, name_id))) &&
           array_append(&builder->graph.field_lists, field);
}

static bool append_id(struct java_builder *builder, uint64_t id)
{
    return array_append(&builder->batch.ids, id);
}

/* Adds the class object, and moves `at` past the statics. */
static bool add_statics(struct hprof_reader *reader, struct hprof_class *class, const uint8_t **at)
{
    struct java_builder *builder = &reader->heap->builder;
    const char *name = type_of(reader->heap, class)->name;
    size_t first_field = builder->graph.field_lists.count;
    bool is_real = hprof_is_real(reader->heap, class->key);
    bool ok = !is_real || append_id(builder, class->key);
    uint32_t count = hprof_u2(*at), type;
    for (*at += 2; ok && count > 0; count--) {
        const uint8_t *name_id = *at, *value = name_id + reader->id_size + 1;
        unsigned size = hprof_value_size(reader, value[-1]);
        class->static_bytes += size;
        *at = value + size;
        if (is_real && value[-1] == HPROF_OBJECT && hprof_id(reader, value) != 0)
            ok = append_id(builder, hprof_id(reader, value)) && list_field(reader, name, name_id);
    }
    if (!ok || !is_real)
        return ok;
    buffer_printf(&reader->name, "java.lang.Class<%s>", name);
    return add_type(reader, &type) &&
           java_builder_end_object(builder, type, class->static_bytes,
                                   builder->graph.field_lists.count - first_field,
                                   (uint32_t)first_field);
}

static bool add_fields(struct hprof_reader *reader, struct hprof_class *class, const uint8_t *at)
{
    struct hprof_heap *heap = reader->heap;
    struct java_type *type = type_of(heap, class);
    bool is_registry = strcmp(type->name, HPROF_REGISTRY_CLASS) == 0;
    type->first_field = (uint32_t)heap->builder.graph.field_lists.count;
    class->first_offset = (uint32_t)heap->offsets.count;
    uint32_t count = hprof_u2(at);
    for (at += 2; count > 0; count--, at += reader->id_size + 1) {
        unsigned value_type = at[reader->id_size];
        if (value_type == HPROF_OBJECT) {
            type->field_count++;
            if (!list_field(reader, type->name, at) ||
                !array_append(&heap->offsets, class->field_bytes))
                return false;
        } else if (is_registry && value_type == HPROF_LONG &&
                   span_equals(string_of(reader, hprof_id(reader, at)),
                               span_of_text(HPROF_REGISTRY_SIZE_FIELD))) {
            class->registry_size_offset = class->field_bytes;
        }
        class->field_bytes += hprof_value_size(reader, value_type);
    }
    return true;
}

bool hprof_add_class(struct hprof_reader *reader, const uint8_t *record)
{
    struct hprof_heap *heap = reader->heap;
    uint64_t superclass_id = hprof_id(reader, record + reader->id_size + 4);
    uint32_t index, superclass = NO_INDEX;
    if (!hprof_find_class(reader, hprof_id(reader, record), &index) ||
        (superclass_id != 0 && !hprof_find_class(reader, superclass_id, &superclass)))
        return false;
    struct hprof_class *class = hprof_class_at(heap, index);
    if (class->is_dumped)
        return true;
    class->is_dumped = true;
    class->superclass = superclass;
    const uint8_t *at = record + class_head_bytes(reader);
    struct java_type *type = type_of(heap, class);
    type->object_size = hprof_u4(at - 4);
    if (superclass != NO_INDEX)
        type->superclass = hprof_class_at(heap, superclass)->type;
    if (type->object_size > 0)
        heap->array_header_bytes[hprof_element_type(type->name)] = hprof_u4(at - 4);

    uint32_t constants = hprof_u2(at);
    for (at += 2; constants > 0; constants--)
        at += 3 + hprof_value_size(reader, at[2]);
    uint64_t loader_id = hprof_id(reader, record + 2 * (size_t)reader->id_size + 4);
    return add_statics(reader, class, &at) && add_fields(reader, class, at) &&
           (loader_id == 0 ||
            (java_builder_add_fact(&heap->builder, JAVA_FACT_CLASS_OF, class->key, class->type) &&
             java_builder_add_fact(&heap->builder, JAVA_FACT_LOADER_OF, loader_id, class->type)));
}

static bool fail_on_depth(struct hprof_reader *reader, const struct hprof_class *class)
{
    return fail(reader->recorder->error, T2P_ERROR_LIMIT,
                "the HPROF file's class 0x%" PRIx64 " has more than the limit of %d superclasses, "
                "or is its own superclass",
                class->key, HPROF_MAX_CLASS_DEPTH);
}

/* An instance holds the fields of its class, then those of the superclass, and so on. */
bool hprof_lay_out_class(struct hprof_reader *reader, uint32_t index, uint32_t instance_bytes)
{
    struct hprof_heap *heap = reader->heap;
    struct hprof_class *class = hprof_class_at(heap, index);
    uint32_t bytes = 0, depth = 0;
    for (uint32_t at = index; at != NO_INDEX; at = hprof_class_at(heap, at)->superclass) {
        bytes += hprof_class_at(heap, at)->field_bytes;
        if (!hprof_class_at(heap, at)->is_dumped || bytes > instance_bytes)
            return true;
        if (depth++ > HPROF_MAX_CLASS_DEPTH)
            return fail_on_depth(reader, class);
    }
    class->has_layout = true;
    class->first_layout_offset = (uint32_t)heap->offsets.count;
    for (uint32_t at = index; at != NO_INDEX; at = hprof_class_at(heap, at)->superclass) {
        const struct hprof_class *part = hprof_class_at(heap, at);
        for (uint32_t i = 0; i < type_of(heap, part)->field_count; i++) {
            uint32_t offset = class->layout_bytes + heap->offsets.items[part->first_offset + i];
            if (!array_append(&heap->offsets, offset))
                return false;
        }
        class->layout_bytes += part->field_bytes;
    }
    class->reference_count = (uint32_t)heap->offsets.count - class->first_layout_offset;
    return true;
}

static enum java_type_kind kind_of_name(const char *name)
{
    if (strcmp(name, "java.lang.ref.SoftReference") == 0)
        return JAVA_KIND_SOFT_REFERENCE;
    bool is_weak = strcmp(name, "java.lang.ref.WeakReference") == 0 ||
                   strcmp(name, "java.lang.ref.PhantomReference") == 0 ||
                   strcmp(name, "java.lang.ref.FinalizerReference") == 0;
    return is_weak ? JAVA_KIND_WEAK_REFERENCE : JAVA_KIND_PLAIN;
}

static enum java_type_kind kind_of_class(struct hprof_heap *heap, uint32_t index)
{
    if (java_is_array(type_of(heap, hprof_class_at(heap, index))->name))
        return JAVA_KIND_UNNAMED_REFERENCES;
    enum java_type_kind kind = JAVA_KIND_PLAIN;
    for (unsigned depth = 0;
         index != NO_INDEX && kind == JAVA_KIND_PLAIN && depth <= HPROF_MAX_CLASS_DEPTH; depth++) {
        kind = kind_of_name(type_of(heap, hprof_class_at(heap, index))->name);
        index = hprof_class_at(heap, index)->superclass;
    }
    return kind;
}

bool hprof_finish_classes(struct hprof_reader *reader)
{
    struct hprof_heap *heap = reader->heap;
    uint64_t class_bytes = 0;
    for (uint32_t i = 0; i < heap->classes.count; i++) {
        struct java_type *type = type_of(heap, hprof_class_at(heap, i));
        if (strcmp(type->name, "java.lang.Class") == 0)
            class_bytes = type->object_size;
        if (!hprof_class_at(heap, i)->has_noted_kind)
            type->kind = kind_of_class(heap, i);
    }
    /* Notes give the size of every class object. */
    bool ok = true, has_notes = heap->first_made_up_id != 0;
    for (uint32_t i = 0; ok && !has_notes && i < heap->classes.count; i++) {
        const struct hprof_class *class = hprof_class_at(heap, i);
        ok = !class->is_dumped ||
             java_builder_add_fact(&heap->builder, JAVA_FACT_SHALLOW_SIZE, class->key,
                                   class_bytes + class->static_bytes);
    }
    return ok;
}
