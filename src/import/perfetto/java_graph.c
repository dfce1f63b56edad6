#include "import/perfetto/java_graph.h"

#include "import/perfetto/importer.h"
#include "import/perfetto/java_fields.h"
#include "import/perfetto/java_objects.h"
#include "import/perfetto/java_tree.h"

void java_graph_destroy(struct java_graph *graph)
{
    if (!graph)
        return;
    java_objects_free(graph);
    free(graph->roots.items);
    free(graph->image_roots.items);
    id_map_free(&graph->type_numbers);
    free(graph->types.items);
    free(graph->type_fields.items);
    id_map_free(&graph->field_numbers);
    id_map_free(&graph->known_fields);
    id_map_free(&graph->locations);
    free(graph);
}

static bool add_type(struct importer *importer, struct java_graph *graph, struct span message)
{
    HeapGraphType entry = {0};
    if (!importer_decode(importer, message, HeapGraphType_fields, &entry))
        return true;
    struct java_type type = {
        .location_id = entry.location_id,
        .has_location = entry.has_location_id,
        .object_size = entry.object_size,
        .kind = entry.kind,
        .has_superclass = entry.superclass_id != 0,
        .first_field = (uint32_t)graph->type_fields.count,
    };
    uint32_t number;
    if (!recorder_string(importer->recorder, entry.class_name, &type.name) ||
        !java_graph_find_type(graph, entry.id, &number) ||
        (type.has_superclass &&
         !java_graph_find_type(graph, entry.superclass_id, &type.superclass)) ||
        !java_graph_add_field_numbers(
            graph, wire_numbers_of(message, HeapGraphType_reference_field_id_tag),
            &graph->type_fields))
        return false;
    type.field_count = (uint32_t)graph->type_fields.count - type.first_field;
    graph->types.items[number] = type;
    return true;
}

static bool add_name(struct importer *importer, struct java_graph *graph,
                     const struct wire_field *field)
{
    InternedString entry = {0};
    if (!importer_decode(importer, field->bytes, InternedString_fields, &entry))
        return true;
    if (field->tag == BYTES_TAG(HeapGraph_field_names_tag))
        return java_fields_add_name(graph, entry.iid, entry.str);
    uint32_t location;
    return recorder_string(importer->recorder, entry.str, &location) &&
           id_map_set(&graph->locations, entry.iid, location);
}

static bool add_roots(struct importer *importer, struct java_graph *graph, struct span message)
{
    HeapGraphRoot entry = {0};
    if (!importer_decode(importer, message, HeapGraphRoot_fields, &entry))
        return true;
    struct java_root root = {.type = entry.root_type < JAVA_NO_ROOT ? (uint32_t)entry.root_type
                                                                    : JAVA_ROOT_UNKNOWN};
    struct wire_numbers ids = wire_numbers_of(message, HeapGraphRoot_object_ids_tag);
    while (wire_next_number(&ids, &root.id)) {
        if (!array_append(&graph->roots, root))
            return false;
    }
    return true;
}

/* Objects and roots are skipped unless `is_owner`. */
static bool add_entries(struct importer *importer, struct java_graph *graph, struct span message,
                        bool is_owner)
{
    bool ok = true;
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; ok && cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(HeapGraph_objects_tag) && is_owner)
            ok = java_objects_add(importer, graph, field.bytes);
        else if (field.tag == BYTES_TAG(HeapGraph_roots_tag) && is_owner)
            ok = add_roots(importer, graph, field.bytes);
        else if (field.tag == BYTES_TAG(HeapGraph_types_tag))
            ok = add_type(importer, graph, field.bytes);
        else if (field.tag == BYTES_TAG(HeapGraph_field_names_tag) ||
                 field.tag == BYTES_TAG(HeapGraph_location_names_tag))
            ok = add_name(importer, graph, &field);
    }
    return ok;
}

struct packet_header {
    uint32_t pid;
    uint64_t index;
    bool continued;
    bool has_objects_or_roots;
};

static struct packet_header read_header(struct importer *importer, struct span message)
{
    struct packet_header header = {0};
    struct cursor cursor = cursor_over(message);
    for (struct wire_field field; cursor_field(&cursor, &field);) {
        if (field.tag == BYTES_TAG(HeapGraph_objects_tag) ||
            field.tag == BYTES_TAG(HeapGraph_roots_tag))
            header.has_objects_or_roots = true;
        else if (field.tag == NUMBER_TAG(HeapGraph_pid_tag))
            header.pid = (uint32_t)field.number;
        else if (field.tag == NUMBER_TAG(HeapGraph_index_tag))
            header.index = field.number;
        else if (field.tag == NUMBER_TAG(HeapGraph_continued_tag))
            header.continued = field.number != 0;
    }
    /* Damage may have hidden `continued`, so only a whole packet can end a graph. */
    header.continued |= !importer_was_whole(importer, &cursor);
    return header;
}

/* A producer that numbers no packets gives each the index 0, so the index alone proves nothing. */
static bool starts_another_graph(const struct java_graph *open, struct packet_header header,
                                 struct moment time)
{
    bool is_other_time = time.clock == open->time.clock && time.ns != open->time.ns;
    return header.index == 0 && open->has_owner && (header.pid != open->pid || is_other_time);
}

bool java_graph_add_packet(struct importer *importer, struct java_graph **graph,
                           const struct packet *packet, struct moment time)
{
    struct packet_header header = read_header(importer, packet->payload);
    if (*graph && starts_another_graph(*graph, header, time) &&
        !java_graph_finish(importer, graph, GRAPH_LOST_END))
        return false;
    if (!*graph) {
        *graph = malloc(sizeof **graph);
        if (!*graph)
            return false;
        **graph = (struct java_graph){.registry_sizes = TABLE_OF(struct java_size)};
    }
    struct java_graph *open = *graph;
    open->has_gap |= header.index != open->next_index;
    open->next_index = header.index + 1;

    if (header.has_objects_or_roots && !open->has_owner) {
        open->has_owner = true;
        open->pid = header.pid;
        open->time = time;
        if (!processes_find(importer, (struct task_key){packet->machine_id, header.pid},
                            &open->process))
            return false;
    }
    /* A snapshot may have come between the graph's packets. */
    if (time.clock == NO_INDEX && open->has_owner &&
        !clocks_convert(&importer->clocks, &open->time))
        return false;
    bool is_owner = header.pid == open->pid && time.ns == open->time.ns;
    open->has_strays |= header.has_objects_or_roots && !is_owner;
    return add_entries(importer, open, packet->payload, is_owner) &&
           (header.continued || java_graph_finish(importer, graph, GRAPH_ENDED));
}

bool java_graph_finish(struct importer *importer, struct java_graph **graph, enum graph_end end)
{
    struct java_graph *open = *graph;
    *graph = NULL;
    bool ok = true;
    if (open && open->has_owner) {
        ok = java_objects_finish(importer, open) &&
             (open->objects.count == 0 || java_tree_store(importer, open));
        struct process_health *health = &processes_at(importer, open->process)->health;
        health->has_unfinished_graph |= end == GRAPH_CUT_OFF;
        health->incomplete_graphs += open->has_gap || open->has_strays || end != GRAPH_ENDED;
        health->rootless_graphs += open->roots.count == 0;
    } else if (open && (open->has_gap || end != GRAPH_ENDED)) {
        /* Every packet with objects is gone, and with them the process to warn about. */
        importer->health.ownerless_graphs++;
    }
    java_graph_destroy(open);
    return ok;
}
