/* What the files of ingest/ share. Each part belongs to the file that it is named after. */
#ifndef IMPORT_PERFETTO_STATE_H
#define IMPORT_PERFETTO_STATE_H

#include "import/perfetto/clocks.h"
#include "import/perfetto/contents.h"
#include "import/perfetto/dumps.h"
#include "import/perfetto/health.h"
#include "import/perfetto/java_labels.h"
#include "import/perfetto/perf.h"
#include "import/perfetto/processes.h"
#include "import/perfetto/sequences.h"
#include "import/perfetto/stacks.h"

struct ingest {
    struct store *store;
    struct workers *workers;
    struct error *error;
    struct string_pool strings; /* as the trace has them, so not always valid text */
    uint64_t packet_offset;     /* of the packet being handled */

    struct clocks clocks;
    struct sequences sequences;
    struct stacks stacks;
    struct processes processes;
    struct dumps dumps;
    struct perf perf;
    struct contents contents;
    struct trace_health health;
    struct java_labels java_labels;
};

static inline bool ingest_insert(struct ingest *ingest, enum store_table table, const void *row)
{
    return store_insert(ingest->store, table, row, ingest->error);
}

/* The empty string is always interned first, so a zeroed index stands for it. */
enum {
    EMPTY_STRING = 0
};

static inline bool ingest_string(struct ingest *ingest, struct span bytes, uint32_t *index)
{
    *index = string_pool_intern(&ingest->strings, bytes);
    return *index != NO_INDEX;
}

/* An interned string as text for a row. NULL if memory runs out. */
const char *ingest_text(struct ingest *ingest, uint32_t string);

void ingest_count_malformed(struct ingest *ingest);

/* wire_decode that counts a malformed message. Such a message is not used: what is left of it
 * could pass for other data. */
bool ingest_decode(struct ingest *ingest, struct span bytes, const pb_msgdesc_t *fields,
                   void *message);

/* The same check, after walking a message with a cursor. */
static inline bool ingest_was_whole(struct ingest *ingest, const struct cursor *cursor)
{
    if (!cursor_at_end(cursor))
        ingest_count_malformed(ingest);
    return cursor_at_end(cursor);
}

#endif
