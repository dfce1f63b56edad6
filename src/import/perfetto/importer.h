/* What the files of this folder share. Each part belongs to the file that it is named after. */
#ifndef IMPORT_PERFETTO_IMPORTER_H
#define IMPORT_PERFETTO_IMPORTER_H

#include "import/perfetto/contents.h"
#include "import/perfetto/dumps.h"
#include "import/perfetto/ftrace.h"
#include "import/perfetto/health.h"
#include "import/perfetto/perf.h"
#include "import/perfetto/processes.h"
#include "import/perfetto/sequences.h"
#include "trace/clocks.h"

struct importer {
    struct recorder *recorder;
    uint64_t packet_offset; /* of the packet being handled */

    struct clocks clocks;
    struct sequences sequences;
    index_array frame_ids;      /* the callstack under construction, root first */
    index_array next_frame_ids; /* the one after it, where a message has many */
    struct task_history tasks;
    struct ftrace ftrace;
    struct processes processes;
    struct table runs; /* see repeats.h */
    dump_origin_array dumps;
    struct contents contents;
    struct trace_health health;
};

/* Records frame_ids. If there are none, `*id` stays as it is. */
static inline bool importer_callstack(struct importer *importer, uint32_t *id)
{

    return importer->frame_ids.count == 0 ||
           recorder_callstack(importer->recorder, importer->frame_ids.items,
                              importer->frame_ids.count, id);
}

/* The string of a build id as the store holds it. */
bool importer_build_id(struct importer *importer, struct span build_id, uint32_t *id);

void importer_count_malformed(struct importer *importer);

/* wire_decode that counts a malformed message. Such a message is not used: what is left of it
 * could pass for other data. */
bool importer_decode(struct importer *importer, struct span bytes, const pb_msgdesc_t *fields,
                     void *message);

/* The same check, after walking a message with a cursor. */
static inline bool importer_was_whole(struct importer *importer, const struct cursor *cursor)
{
    if (!cursor_at_end(cursor))
        importer_count_malformed(importer);
    return cursor_at_end(cursor);
}

#endif
