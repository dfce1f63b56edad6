#include "import/perfetto/heap_graph_entries.h"

#include "base/text.h"
#include "import/perfetto/importer.h"
#include "store/recorder_java.h"
#include "trace.pb.h"

enum {
    HEAP_TYPE_ZYGOTE = 2,
    HEAP_TYPE_BOOT_IMAGE = 3,
};

enum {
    KIND_NO_REFERENCES = 2,
    KIND_ARRAY = 4,
    KIND_SOFT_REFERENCE = 8,
    KIND_WEAK_REFERENCE = 9,
    KIND_PHANTOM_REFERENCE = 11,
};

bool graph_entries_init(struct importer *importer, struct graph_entries *entries)
{
    entries->runtime_field = NO_INDEX;
    return java_builder_init(&entries->builder, importer->recorder->workers,
                             importer->recorder->error);
}

void graph_entries_free(struct graph_entries *entries)
{
    java_builder_free(&entries->builder);
    id_map_free(&entries->types);
    id_map_free(&entries->fields);
    id_map_free(&entries->locations);
    free(entries->type_locations.items);
    string_pool_free(&entries->encoded_lists);
    free(entries->lists.items);
}

static inline bool find_type(struct graph_entries *entries, uint64_t id, uint32_t *type)
{
    *type = id_map_get(&entries->types, id);
    return *type != NO_INDEX || (java_builder_add_type(&entries->builder, type) &&
                                 id_map_set(&entries->types, id, *type));
}

static bool find_field(struct graph_entries *entries, uint64_t id, uint32_t *field)
{
    *field = id_map_get(&entries->fields, id);
    return *field != NO_INDEX || (java_builder_add_field(&entries->builder, field) &&
                                  id_map_set(&entries->fields, id, *field));
}

static bool add_field_list(struct graph_entries *entries, struct wire_numbers ids,
                           struct field_list *list)
{
    index_array *lists = &entries->builder.graph.field_lists;
    list->start = (uint32_t)lists->count;
    uint32_t field;
    for (uint64_t id; wire_next_number(&ids, &id);) {
        if (!find_field(entries, id, &field) || !array_append(lists, field))
            return false;
    }
    list->count = (uint32_t)lists->count - list->start;
    return lists->count < NO_INDEX;
}

static enum java_type_kind kind_of(uint64_t kind)
{
    if (kind >= KIND_NO_REFERENCES && kind <= KIND_ARRAY)
        return JAVA_KIND_UNNAMED_REFERENCES;
    if (kind >= KIND_WEAK_REFERENCE && kind <= KIND_PHANTOM_REFERENCE)
        return JAVA_KIND_WEAK_REFERENCE;
    return kind == KIND_SOFT_REFERENCE ? JAVA_KIND_SOFT_REFERENCE : JAVA_KIND_PLAIN;
}

static bool add_type(struct importer *importer, struct graph_entries *entries, struct span message)
{
    HeapGraphType entry = {0};
    if (!importer_decode(importer, message, HeapGraphType_fields, &entry))
        return true;
    struct java_type type = {
        .name = java_builder_text(&entries->builder, entry.class_name),
        .location = "",
        .object_size = entry.object_size,
        .kind = kind_of(entry.kind),
        .superclass = NO_INDEX,
    };
    struct field_list fields;
    uint32_t number;
    if (!type.name || !find_type(entries, entry.id, &number) ||
        (entry.superclass_id != 0 && !find_type(entries, entry.superclass_id, &type.superclass)) ||
        !add_field_list(entries, wire_numbers_of(message, HeapGraphType_reference_field_id_tag),
                        &fields) ||
        !array_extend_to(&entries->type_locations, (size_t)number + 1))
        return false;
    type.first_field = fields.start;
    type.field_count = fields.count;
    entries->builder.graph.types.items[number] = type;
    entries->type_locations.items[number] = entry.has_location_id ? entry.location_id + 1 : 0;
    return true;
}

static bool add_name(struct importer *importer, struct graph_entries *entries,
                     const struct wire_field *field)
{
    InternedString entry = {0};
    if (!importer_decode(importer, field->bytes, InternedString_fields, &entry))
        return true;
    uint32_t number;
    if (field->tag == BYTES_TAG(HeapGraph_location_names_tag)) {
        number = text_intern(&entries->builder.graph.text, entry.str);
        return number != NO_INDEX && id_map_set(&entries->locations, entry.iid, number);
    }
    /* A field's name may follow its type and a space. */
    struct span name = entry.str;
    const uint8_t *space = name.size > 0 ? memchr(name.data, ' ', name.size) : NULL;
    if (space)
        name = span_after(name, (size_t)(space + 1 - name.data));
    return find_field(entries, entry.iid, &number) &&
           java_builder_name_field(&entries->builder, number, span_of_text(""), name);
}

static bool add_roots(struct importer *importer, struct graph_entries *entries, struct span message)
{
    HeapGraphRoot entry = {0};
    if (!importer_decode(importer, message, HeapGraphRoot_fields, &entry))
        return true;
    uint64_t type = entry.root_type < JAVA_NO_ROOT ? entry.root_type : JAVA_ROOT_UNKNOWN;
    struct wire_numbers ids = wire_numbers_of(message, HeapGraphRoot_object_ids_tag);
    for (uint64_t id; wire_next_number(&ids, &id);) {
        if (!java_builder_add_fact(&entries->builder, JAVA_FACT_ROOT, id, type))
            return false;
    }
    return true;
}

/* A HeapGraphObject. The cursors are the stretches of the message that hold repeated fields. */
struct object_message {
    uint64_t id, id_delta, type_id, size, reference_base, registry_size, heap_type;
    struct cursor field_ids, runtime_references;
    size_t reference_count;
};

static inline size_t read_packed(struct span bytes, uint64_t *out)
{
    size_t count = 0;
    for (struct cursor cursor = cursor_over(bytes); cursor_varint(&cursor, &out[count]);)
        count++;
    return count;
}

/* Writes the references straight to `references`, which has room for one a byte. False if the
 * message is malformed. */
static inline bool read_object(struct span bytes, struct object_message *message,
                               uint64_t *references)
{
    struct cursor cursor = cursor_over(bytes);
    const uint8_t *start = cursor.at;
    for (struct wire_field field; cursor_field(&cursor, &field); start = cursor.at) {
        switch (field.tag) {
        case NUMBER_TAG(HeapGraphObject_id_tag):
            message->id = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_id_delta_tag):
            message->id_delta = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_type_id_tag):
            message->type_id = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_self_size_tag):
            message->size = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_reference_field_id_base_tag):
            message->reference_base = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_native_allocation_registry_size_field_tag):
            message->registry_size = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_heap_type_delta_tag):
            message->heap_type = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_reference_object_id_tag):
            references[message->reference_count++] = field.number;
            break;
        case BYTES_TAG(HeapGraphObject_reference_object_id_tag):
            message->reference_count +=
                read_packed(field.bytes, references + message->reference_count);
            break;
        case NUMBER_TAG(HeapGraphObject_reference_field_id_tag):
        case BYTES_TAG(HeapGraphObject_reference_field_id_tag):
            cursor_widen(&message->field_ids, start, cursor.at);
            break;
        case NUMBER_TAG(HeapGraphObject_runtime_internal_object_id_tag):
        case BYTES_TAG(HeapGraphObject_runtime_internal_object_id_tag):
            cursor_widen(&message->runtime_references, start, cursor.at);
            break;
        default:
            break;
        }
    }
    return cursor_at_end(&cursor);
}

static struct wire_numbers numbers_in(struct cursor stretch, uint32_t field_number)
{
    return (struct wire_numbers){.message = stretch, .field_number = field_number};
}

static bool find_field_list(struct graph_entries *entries, struct cursor ids,
                            struct field_list *list)
{
    struct span encoded = {ids.at, cursor_left(&ids)};
    uint32_t *recent =
        &entries->recent_lists[(encoded.size * 131 + ids.end[-1]) % RECENT_FIELD_LISTS];
    if (*recent >= entries->lists.count ||
        !span_equals(string_pool_span(&entries->encoded_lists, *recent), encoded)) {
        *recent = string_pool_intern(&entries->encoded_lists, encoded);
        if (*recent == NO_INDEX)
            return false;
        if (*recent == entries->lists.count &&
            !(add_field_list(entries, numbers_in(ids, HeapGraphObject_reference_field_id_tag),
                             list) &&
              array_append(&entries->lists, *list)))
            return false;
    }
    *list = entries->lists.items[*recent];
    return true;
}

/* They follow the object's other references, so it gets a field list of its own. */
static bool add_runtime_references(struct graph_entries *entries, struct object_message *message,
                                   uint64_t *references, struct field_list *list)
{
    struct java_builder *builder = &entries->builder;
    index_array *lists = &builder->graph.field_lists;
    if (entries->runtime_field == NO_INDEX &&
        !(java_builder_add_field(builder, &entries->runtime_field) &&
          java_builder_name_field(builder, entries->runtime_field, span_of_text(""),
                                  span_of_text("runtimeInternalObjects"))))
        return false;
    size_t start = lists->count;
    bool ok = true;
    for (size_t i = 0; ok && i < message->reference_count; i++) {
        uint32_t field = list->count > 0 ? lists->items[list->start + i] : NO_INDEX;
        ok = array_append(lists, field);
    }
    struct wire_numbers ids =
        numbers_in(message->runtime_references, HeapGraphObject_runtime_internal_object_id_tag);
    for (; ok && wire_next_number(&ids, &references[message->reference_count]);
         message->reference_count++)
        ok = array_append(lists, entries->runtime_field);
    *list = (struct field_list){(uint32_t)start, (uint32_t)message->reference_count};
    return ok && lists->count < NO_INDEX;
}

static inline bool add_object(struct importer *importer, struct graph_entries *entries,
                              struct span bytes)
{
    struct java_builder *builder = &entries->builder;
    struct object_message message = {.heap_type = entries->heap_type};
    struct field_list list = {0};
    uint64_t *ids = java_builder_room(builder, bytes.size + 2);
    if (!ids)
        return false;
    bool is_whole = read_object(bytes, &message, ids + 1);
    if (is_whole)
        entries->heap_type = message.heap_type;
    if (is_whole && message.field_ids.at && !find_field_list(entries, message.field_ids, &list))
        return false;
    uint64_t id = message.id_delta != 0 ? entries->last_object_id + message.id_delta : message.id;
    if (!is_whole || id == 0 || (list.count != 0 && list.count != message.reference_count)) {
        importer_count_malformed(importer);
        return true;
    }
    entries->last_object_id = ids[0] = id;
    for (size_t i = 1; i <= message.reference_count; i++)
        ids[i] += ids[i] != 0 ? message.reference_base : 0;
    if (message.runtime_references.at && !add_runtime_references(entries, &message, ids + 1, &list))
        return false;
    builder->batch.ids.count += 1 + message.reference_count;

    bool is_in_image =
        message.heap_type == HEAP_TYPE_ZYGOTE || message.heap_type == HEAP_TYPE_BOOT_IMAGE;
    uint32_t type;
    return find_type(entries, message.type_id, &type) &&
           (!is_in_image ||
            java_builder_add_fact(builder, JAVA_FACT_LATE_ROOT, id, JAVA_ROOT_VM_INTERNAL)) &&
           (message.registry_size == 0 ||
            java_builder_add_fact(builder, JAVA_FACT_REGISTRY_SIZE, id, message.registry_size)) &&
           java_builder_end_object(builder, type, message.size, message.reference_count,
                                   list.count > 0 ? list.start : NO_INDEX);
}

bool graph_entries_add(struct importer *importer, struct graph_entries *entries,
                       struct span message, bool takes_objects)
{
    bool ok = true;
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(HeapGraph_objects_tag) && takes_objects)
            ok = add_object(importer, entries, field.bytes);
        else if (field.tag == BYTES_TAG(HeapGraph_roots_tag) && takes_objects)
            ok = add_roots(importer, entries, field.bytes);
        else if (field.tag == BYTES_TAG(HeapGraph_types_tag))
            ok = add_type(importer, entries, field.bytes);
        else if (field.tag == BYTES_TAG(HeapGraph_field_names_tag) ||
                 field.tag == BYTES_TAG(HeapGraph_location_names_tag))
            ok = add_name(importer, entries, &field);
    }
    return ok;
}

bool graph_entries_finish(struct importer *importer, struct graph_entries *entries)
{
    struct java_graph *graph = &entries->builder.graph;
    for (size_t i = 0; i < entries->type_locations.count; i++) {
        uint64_t id = entries->type_locations.items[i];
        uint32_t text = id == 0 ? NO_INDEX : id_map_get(&entries->locations, id - 1);
        if (text != NO_INDEX)
            graph->types.items[i].location = string_pool_text(&graph->text, text);
    }
    return java_builder_finish(&entries->builder, recorder_keeps_java_graphs(importer->recorder));
}
