#include "import/perfetto/heap_graph.h"

#include "import/perfetto/heap_graph_entries.h"
#include "import/perfetto/importer.h"
#include "store/recorder_java.h"
#include "trace.pb.h"

struct heap_graph {
    bool has_owner; /* the first object or root fixes the process and the time */
    uint32_t pid;
    uint32_t process;
    struct moment time;
    uint64_t next_index;
    bool has_gap;
    bool has_foreign_objects; /* of another process or time; they were dropped */
    struct graph_entries entries;
};

void heap_graph_destroy(struct heap_graph *graph)
{
    if (graph)
        graph_entries_free(&graph->entries);
    free(graph);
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
static bool starts_another_graph(const struct heap_graph *open, struct packet_header header,
                                 struct moment time)
{
    bool is_other_time = time.clock == open->time.clock && time.ns != open->time.ns;
    return header.index == 0 && open->has_owner && (header.pid != open->pid || is_other_time);
}

bool heap_graph_add_packet(struct importer *importer, struct heap_graph **graph,
                           const struct packet *packet, struct moment time)
{
    struct packet_header header = read_header(importer, packet->payload);
    if (*graph && starts_another_graph(*graph, header, time) &&
        !heap_graph_finish(importer, graph, GRAPH_LOST_END))
        return false;
    if (!*graph) {
        *graph = calloc(1, sizeof **graph);
        if (!*graph || !graph_entries_init(importer, &(*graph)->entries))
            return false;
    }
    struct heap_graph *open = *graph;
    open->has_gap |= header.index != open->next_index;
    open->next_index = header.index + 1;

    if (header.has_objects_or_roots && !open->has_owner) {
        open->has_owner = true;
        open->pid = header.pid;
        open->time = time;
        if (!processes_find_dumped(importer, (struct task_key){packet->machine_id, header.pid},
                                   time.ns, &open->process))
            return false;
    }
    /* A snapshot may have come between the graph's packets. */
    if (time.clock == NO_INDEX && open->has_owner &&
        !clocks_convert(&importer->clocks, &open->time))
        return false;
    bool is_owner = header.pid == open->pid && time.ns == open->time.ns;
    open->has_foreign_objects |= header.has_objects_or_roots && !is_owner;
    return graph_entries_add(importer, &open->entries, packet->payload, is_owner) &&
           (header.continued || heap_graph_finish(importer, graph, GRAPH_ENDED));
}

static bool record(struct importer *importer, struct heap_graph *open, enum graph_end end)
{
    struct recorder *recorder = importer->recorder;
    const struct java_graph *graph = &open->entries.builder.graph;
    if (!graph_entries_finish(importer, &open->entries))
        return false;
    struct java_graph_notes notes = {.is_incomplete = open->has_gap || open->has_foreign_objects ||
                                                      end != GRAPH_ENDED};
    struct process_health *health = &processes_at(importer, open->process)->health;
    health->has_unfinished_graph |= end == GRAPH_CUT_OFF;
    health->incomplete_graphs += notes.is_incomplete;
    health->rootless_graphs += graph->roots.count == 0;
    if (graph->objects.count == 0)
        return true;
    if (!recorder_java_graph(recorder, open->process, graph, &notes))
        return false;
    health->folded_objects += notes.folded_objects;
    health->impossible_objects += notes.impossible_sizes;

    /* This is Perfetto's way of saying in the profile itself that the roots were lost. */
    bool is_marked = graph->roots.count == 0 && open->has_gap;
    struct dump dump = {.changed = graph->roots.count > 0 || is_marked, .stands_alone = true};
    return (!is_marked ||
            recorder_java_marker(recorder, open->process,
                                 "ERROR: INCOMPLETE GRAPH (try increasing buffer size)")) &&
           recorder_heap(recorder,
                         (struct heap_key){open->process, T2P_KIND_JAVA_HEAP, EMPTY_STRING},
                         &dump.heap) &&
           dumps_add(importer, &dump, (struct dump_origin){.timestamp = open->time});
}

bool heap_graph_finish(struct importer *importer, struct heap_graph **graph, enum graph_end end)
{
    struct heap_graph *open = *graph;
    *graph = NULL;
    bool ok = true;
    if (open && open->has_owner) {
        ok = record(importer, open, end);
    } else if (open && (open->has_gap || end != GRAPH_ENDED)) {
        /* Every packet with objects is gone, and with them the process to warn about. */
        importer->health.ownerless_graphs++;
    }
    heap_graph_destroy(open);
    return ok;
}
