/* Sorted runs of records in a temporary file, and their merge. */
#ifndef TIMELINE_SPILL_FILE_H
#define TIMELINE_SPILL_FILE_H

#include "base/array.h"
#include "base/temporary_file.h"
#include "base/wire.h"

enum {
    RECORD_SLACK = 16
};

struct sorted_record {
    uint64_t key;
    struct span bytes; /* RECORD_SLACK more may be read */
};

/* Most records are shorter than the slack, which `out` must have too. */
static inline void copy_record_bytes(uint8_t *out, struct span bytes)
{
    memcpy(out, bytes.data, RECORD_SLACK);
    if (bytes.size > RECORD_SLACK)
        memcpy(out, bytes.data, bytes.size);
}

/* Zeroed, it is empty. */
struct spill_file {
    struct temporary_file disk;
    struct buffer unwritten;
    uint64_t last_key;
    ARRAY(struct spilled_run) runs;

    uint8_t *windows; /* a stretch of each run, while they are merged */
    size_t window_size;
    ARRAY(struct run_head) heap;
    bool top_is_taken;
    struct buffer large_record;
};

void spill_file_free(struct spill_file *file);

/* Within a run, keys must not fall. */
bool spill_file_add(struct spill_file *file, struct sorted_record record, struct error *error);
bool spill_file_end_run(struct spill_file *file, struct error *error);

/* Starts, or starts again, to read all runs in order of key, with about this much memory. Among
 * equal keys, earlier runs come first. */
bool spill_file_merge(struct spill_file *file, size_t memory_bytes, struct error *error);

/* At the end, the record's bytes are absent. They are valid until the next call. */
bool spill_file_next(struct spill_file *file, struct sorted_record *record, struct error *error);

#endif
