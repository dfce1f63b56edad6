/* heapprofd's counters run from the start of profiling. This keeps the latest ones of an epoch,
 * and stores what each dump adds to them, so that a dump costs only what changed. */
#ifndef IMPORT_PERFETTO_HEAP_COUNTERS_H
#define IMPORT_PERFETTO_HEAP_COUNTERS_H

#include "base/table.h"
#include "store/rows.h"

struct importer;

struct heap_sample {
    uint64_t iid;
    uint64_t allocated_count;
    uint64_t allocated_bytes;
    uint64_t freed_count;
    uint64_t freed_bytes;
    uint64_t idle_bytes;
    uint32_t callstack; /* once the iid is resolved */
};

struct heap_counters {
    struct table counters;
    struct table heaps;
    struct heap_progress *current; /* the heap of the dump in progress */
    /* The reader sets these. */
    bool is_repeat;     /* the dump was recorded before, so it only moves the counters on */
    uint32_t gap_count; /* of the places where packets were lost */
};

void heap_counters_init(struct heap_counters *counters);
void heap_counters_free(struct heap_counters *counters);

/* `dump` comes with its heap and stands_alone set. It is given `changed`. */
bool heap_counters_begin_dump(struct importer *importer, struct heap_counters *counters,
                              const struct dump *dump);
bool heap_counters_add(struct importer *importer, struct heap_counters *counters, struct dump *dump,
                       const struct heap_sample *samples, size_t count);
void heap_counters_end_dump(struct heap_counters *counters, struct dump *dump);

#endif
