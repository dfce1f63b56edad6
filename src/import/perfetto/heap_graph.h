/* Gathers the HeapGraph packets of one Java heap dump, and records the graph when it ends. */
#ifndef IMPORT_PERFETTO_HEAP_GRAPH_H
#define IMPORT_PERFETTO_HEAP_GRAPH_H

#include "trace/clocks.h"
#include "trace/packet.h"

struct importer;
struct heap_graph;

void heap_graph_destroy(struct heap_graph *graph);

/* `*graph` is a sequence's open graph, or NULL. The packet may open one, and may finish it. */
bool heap_graph_add_packet(struct importer *importer, struct heap_graph **graph,
                           const struct packet *packet, struct moment time);

enum graph_end {
    GRAPH_ENDED,    /* by its last packet */
    GRAPH_LOST_END, /* by the start of the next graph */
    GRAPH_CUT_OFF,  /* by the end of the trace */
};

/* Records the open graph, if there is one, and frees it. */
bool heap_graph_finish(struct importer *importer, struct heap_graph **graph, enum graph_end end);

#endif
