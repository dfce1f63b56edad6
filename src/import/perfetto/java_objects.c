#include "import/perfetto/java_objects.h"

#include "import/perfetto/importer.h"

enum {
    HEAP_TYPE_ZYGOTE = 2,
    HEAP_TYPE_BOOT_IMAGE = 3,
};

enum {
    BATCH_IDS = 64 * 1024
};

static void batch_free(struct object_batch *batch)
{
    free(batch->objects.items);
    free(batch->ids.items);
    free(batch->references.items);
}

void java_objects_free(struct java_graph *graph)
{
    background_free(&graph->ranker);
    batch_free(&graph->ranked_batch);
    batch_free(&graph->batch);
    free(graph->batch_ranks.items);
    address_ranks_free(&graph->ranks);
    free(graph->objects.items);
    free(graph->references.items);
    free(graph->reference_fields.items);
    table_free(&graph->registry_sizes);
}

static bool add_references(struct object_batch *batch, struct wire_numbers ids, uint64_t base)
{
    for (uint64_t id; wire_next_number(&ids, &id);) {
        if (!array_append(&batch->references, id == 0 ? NO_INDEX : 0) ||
            (id != 0 && !array_append(&batch->ids, id + base)))
            return false;
    }
    return true;
}

static bool pad_reference_fields(struct java_graph *graph, size_t count, uint32_t field)
{
    while (graph->reference_fields.count < count) {
        if (!array_append(&graph->reference_fields, field))
            return false;
    }
    return true;
}

/* A HeapGraphObject. Its repeated fields are the stretches of the message that hold them. */
struct object_message {
    uint64_t id, id_delta, type_id, size, reference_base, registry_size;
    struct cursor references, field_ids, runtime_references;
};

static bool read_object(struct importer *importer, struct java_graph *graph, struct span bytes,
                        struct object_message *message)
{
    uint64_t heap_type = graph->heap_type;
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
            heap_type = field.number;
            break;
        case NUMBER_TAG(HeapGraphObject_reference_object_id_tag):
        case BYTES_TAG(HeapGraphObject_reference_object_id_tag):
            cursor_widen(&message->references, start, cursor.at);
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
    if (!importer_was_whole(importer, &cursor))
        return false;
    graph->heap_type = heap_type;
    return true;
}

static struct wire_numbers numbers_in(struct cursor stretch, uint32_t field_number)
{
    return (struct wire_numbers){.message = stretch, .field_number = field_number};
}

/* Adds none of them, and leaves `is_sound` false, if they do not pair up with their fields. */
static bool add_all_references(struct java_graph *graph, const struct object_message *message,
                               bool *is_sound)
{
    struct object_batch *batch = &graph->batch;
    size_t first_field = graph->reference_fields.count, first = batch->references.count;
    if (!add_references(batch,
                        numbers_in(message->references, HeapGraphObject_reference_object_id_tag),
                        message->reference_base) ||
        !java_graph_add_field_numbers(
            graph, numbers_in(message->field_ids, HeapGraphObject_reference_field_id_tag),
            &graph->reference_fields))
        return false;
    size_t field_count = graph->reference_fields.count - first_field;
    *is_sound = field_count == 0 || field_count == batch->references.count - first;
    if (!*is_sound) {
        graph->reference_fields.count = first_field;
        batch->references.count = first;
        return true;
    }
    size_t earlier = first_field - first; /* references of earlier batches */
    return pad_reference_fields(graph, earlier + batch->references.count, FIELD_FROM_TYPE) &&
           (!message->runtime_references.at ||
            (add_references(batch,
                            numbers_in(message->runtime_references,
                                       HeapGraphObject_runtime_internal_object_id_tag),
                            0) &&
             pad_reference_fields(graph, earlier + batch->references.count, FIELD_OF_RUNTIME)));
}

static bool add_object(struct importer *importer, struct java_graph *graph, struct span bytes)
{
    struct object_message message = {0};
    if (!read_object(importer, graph, bytes, &message))
        return true;
    uint64_t id = message.id_delta != 0 ? graph->last_object_id + message.id_delta : message.id;
    struct object_batch *batch = &graph->batch;
    size_t first = graph->reference_fields.count, first_id = batch->ids.count;
    bool is_sound;
    if (!array_append(&batch->ids, id) || !add_all_references(graph, &message, &is_sound))
        return false;
    if (!is_sound) {
        batch->ids.count = first_id;
        importer_count_malformed(importer);
        return true;
    }
    if (graph->reference_fields.count > INT32_MAX)
        return fail(importer->recorder->error, T2P_ERROR_LIMIT,
                    "a Java heap graph has more than the limit of %d references", INT32_MAX);

    graph->last_object_id = id;
    uint32_t type;
    if (!java_graph_find_type(graph, message.type_id, &type) || !array_reserve(&batch->objects, 1))
        return false;
    batch->objects.items[batch->objects.count++] = (struct unranked_object){
        .object = {.size = message.size,
                   .type = type,
                   .first_reference = (uint32_t)first,
                   .reference_count = (uint32_t)(graph->reference_fields.count - first),
                   .is_defined = true,
                   .root_type = JAVA_NO_ROOT},
        .registry_size = message.registry_size,
    };
    bool is_in_image =
        graph->heap_type == HEAP_TYPE_ZYGOTE || graph->heap_type == HEAP_TYPE_BOOT_IMAGE;
    return !is_in_image ||
           array_append(&graph->image_roots, (struct java_root){id, JAVA_ROOT_VM_INTERNAL});
}

static bool rank_batch(void *context, struct error *error)
{
    (void)error;
    struct java_graph *graph = context;
    struct object_batch *batch = &graph->ranked_batch;
    if (!array_extend_to(&graph->batch_ranks, batch->ids.count) ||
        !address_ranks_add_all(&graph->ranks, batch->ids.items, batch->ids.count,
                               graph->batch_ranks.items) ||
        !array_extend_to(&graph->objects, graph->ranks.count) ||
        !array_reserve(&graph->references, batch->references.count))
        return false;
    const uint32_t *next_rank = graph->batch_ranks.items, *next_place = batch->references.items;
    for (size_t i = 0; i < batch->objects.count; i++) {
        const struct unranked_object *unranked = &batch->objects.items[i];
        uint32_t rank = *next_rank++;
        graph->objects.items[rank] = unranked->object;
        uint32_t *references = graph->references.items;
        for (uint32_t at = 0; at < unranked->object.reference_count; at++)
            references[unranked->object.first_reference + at] =
                *next_place++ == NO_INDEX ? NO_INDEX : *next_rank++;
        if (unranked->registry_size != 0) {
            struct java_size *size = table_intern(&graph->registry_sizes, &rank, NULL);
            if (!size)
                return false;
            size->bytes = unranked->registry_size;
        }
    }
    graph->references.count += batch->references.count;
    batch->objects.count = batch->ids.count = batch->references.count = 0;
    return true;
}

/* Waits for the ranker, and gives it the batch that was read meanwhile. */
static bool swap_batches(struct importer *importer, struct java_graph *graph)
{
    if (!background_wait(&graph->ranker, importer->recorder->error))
        return false;
    struct object_batch emptied = graph->ranked_batch;
    graph->ranked_batch = graph->batch;
    graph->batch = emptied;
    return true;
}

bool java_objects_add(struct importer *importer, struct java_graph *graph, struct span message)
{
    if (!add_object(importer, graph, message))
        return false;
    if (graph->batch.ids.count < BATCH_IDS)
        return true;
    if (!swap_batches(importer, graph))
        return false;
    background_start(&graph->ranker, importer->recorder->workers, rank_batch, graph);
    return true;
}

/* Leaves in `roots` those that are defined objects, by rank, with the image's objects last. */
static bool rank_roots(struct java_graph *graph)
{
    for (size_t i = 0; i < graph->image_roots.count; i++) {
        if (!array_append(&graph->roots, graph->image_roots.items[i]))
            return false;
    }
    size_t kept = 0;
    for (size_t i = 0; i < graph->roots.count; i++) {
        struct java_root root = graph->roots.items[i];
        root.id = address_ranks_find(&graph->ranks, root.id);
        if (root.id != NO_INDEX && graph->objects.items[root.id].is_defined)
            graph->roots.items[kept++] = root;
    }
    graph->roots.count = kept;
    address_ranks_free(&graph->ranks);
    return true;
}

bool java_objects_finish(struct importer *importer, struct java_graph *graph)
{
    return swap_batches(importer, graph) && rank_batch(graph, importer->recorder->error) &&
           rank_roots(graph);
}
