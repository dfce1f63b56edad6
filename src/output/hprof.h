/* Writes a Java graph as an HPROF file, with only the records that every reader knows. */
#ifndef OUTPUT_HPROF_H
#define OUTPUT_HPROF_H

#include "java/graph.h"
#include "output/sink.h"

/* Fails if the graph has no roots. */
bool hprof_write(const struct java_graph *graph, bool is_incomplete, int64_t time_ns,
                 const struct sink *sink, struct error *error);

#endif
