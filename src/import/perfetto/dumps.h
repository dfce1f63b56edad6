/* Collects the dumps of native and Java heaps, and at the end orders, numbers and totals them. */
#ifndef IMPORT_PERFETTO_DUMPS_H
#define IMPORT_PERFETTO_DUMPS_H

#include "base/table.h"
#include "import/perfetto/clocks.h"
#include "store/records.h"

struct ingest;

struct heap_key {
    uint32_t process;
    uint32_t kind;
    uint32_t name;
};

struct recorded_heap {
    struct heap_key key;
    bool has_idle_size;
    const struct recorded_dump *latest; /* only while overlaps are sought */
};

struct recorded_dump {
    struct dump row; /* until the end, its totals hold only what it adds */
    struct moment timestamp;
    uint32_t epoch; /* of a native dump */
    bool is_sequel; /* its counters go on from an earlier dump of its epoch */
};

struct dumps {
    struct table heaps;
    ARRAY(struct recorded_dump) dumps;
    struct record_writer records; /* of the dump being written */
    uint64_t grand_total;
};

void dumps_init(struct dumps *dumps, struct store *store);
void dumps_free(struct dumps *dumps);

bool dumps_find_heap(struct ingest *ingest, struct heap_key key, uint32_t *heap);

static inline struct recorded_heap *dumps_heap(const struct dumps *dumps, uint32_t heap)
{
    return table_at(&dumps->heaps, heap);
}

/* Counts an amount towards the trace's grand total. False if that would pass INT64_MAX; the
 * amount must then be left out, so that no sum made later can overflow. */
static inline bool dumps_admit(struct dumps *dumps, uint64_t amount)
{
    if (amount > INT64_MAX - dumps->grand_total)
        return false;
    dumps->grand_total += amount;
    return true;
}

/* Adds a dump, which owns the records written since the one before. */
bool dumps_add(struct ingest *ingest, struct recorded_dump dump);

bool dumps_write_rows(struct ingest *ingest);

#endif
