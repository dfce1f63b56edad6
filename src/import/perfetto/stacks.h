/* Gives each distinct mapping, frame and callstack one row, however many sequences define it.
 * Strings are indexes into ingest.strings. */
#ifndef IMPORT_PERFETTO_STACKS_H
#define IMPORT_PERFETTO_STACKS_H

#include "base/buffer.h"
#include "base/table.h"

struct ingest;

struct mapping_key {
    uint64_t start;
    uint64_t end;
    uint64_t start_offset;
    uint64_t exact_offset;
    uint64_t load_bias;
    uint64_t has_exact_offset; /* this wide so that the key has no padding */
    uint32_t path;
    uint32_t build_id;
};

struct frame_key {
    uint64_t rel_pc;
    uint32_t mapping;
    uint32_t name;
    uint32_t source_path;
    uint32_t line;
};

struct stacks {
    struct table mappings;
    struct table frames;
    struct table callstacks;
    index_array frame_ids; /* the callstack under construction, root first */
};

void stacks_init(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

bool stacks_add_mapping(struct ingest *ingest, const struct mapping_key *key, uint32_t *id);

/* The mapping of frames that have none of their own. */
bool stacks_add_stand_in_mapping(struct ingest *ingest, const char *path, uint32_t *id);

bool stacks_add_frame(struct ingest *ingest, const struct frame_key *key, uint32_t *id);

/* Adds stacks.frame_ids. The id of an empty callstack is NO_INDEX. */
bool stacks_add_callstack(struct ingest *ingest, uint32_t *id);

/* A build id as the store holds it. NULL if memory runs out. */
const char *stacks_build_id_text(struct ingest *ingest, struct span build_id);

#endif
