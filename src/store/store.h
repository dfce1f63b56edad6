/* The store: what a trace holds, as tables. Rows go in and come out as the structs of rows.h. The
 * tables of callstacks, samples and packets spill to a temporary file, and the others stay in
 * memory. One thread fills a store. Once it is flushed, any number may read it. */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/buffer.h"
#include "base/string_pool.h"
#include "base/workers.h"
#include "store/rows.h"

enum store_table {
    STORE_MAPPINGS,
    STORE_FRAMES,
    STORE_FRAME_SYMBOLS,
    STORE_CALLSTACKS,
    STORE_SYMBOL_MODULES,
    STORE_ADDRESS_SYMBOLS,
    STORE_DEOBFUSCATION_PACKETS,
    STORE_PROCESSES,
    STORE_THREADS,
    STORE_HEAPS,
    STORE_DUMPS,
    STORE_DUMP_RECORDS, /* chunks of heap_change or java_node records, under dump.records */
    STORE_JAVA_CLASSES,
    STORE_JAVA_LABELS,
    STORE_JAVA_FIELDS,
    STORE_JAVA_GRAPHS, /* chunks, under dump.records; see java_graphs.h */
    STORE_PERF_EVENTS,
    STORE_PERF_SAMPLES, /* chunks of perf_sample records, under key 0 */
    STORE_WARNINGS,
    STORE_STATISTICS,
    STORE_UNWIND_BUCKETS,
    STORE_CONTENTS,
    STORE_INPUTS,
    STORE_DEFERRED_PACKETS, /* keyed by epoch */
    STORE_SCRATCH,          /* chunks of an importer's own records */
    STORE_TABLE_COUNT,
};

struct store;

/* NULL if memory runs out. */
struct store *store_create(struct workers *workers);
void store_destroy(struct store *store);

/* A profile needs only a Java heap's tree. This spares the time and the space of its objects. */
void store_drop_java_graphs(struct store *store);
bool store_keeps_java_graphs(const struct store *store);

/* Adds a row. It is copied, and a failure to spill it can show in a later call. */
bool store_insert(struct store *store, enum store_table table, const void *row,
                  struct error *error);

/* The store's own copy of valid text. NULL if memory runs out. */
const char *store_text(struct store *store, struct span text);

/* A faster store_insert, for a row that has no bytes, and whose text is all from store_text. */
bool store_insert_pooled(struct store *store, enum store_table table, const void *row);

/* Empties one key of a table that spills. A scan that has begun still gives the old rows. */
void store_clear_key(struct store *store, enum store_table table, uint32_t key);

/* Afterwards the store has no thread, and a read that fails loses
 * nothing and can be tried again. */
bool store_flush(struct store *store, struct error *error);

/* How many rows were ever inserted, which is the id of the next one. */
uint32_t store_row_count(const struct store *store, enum store_table table);

/* Reads rows in the order of their ids:
 *
 *     struct scan scan = store_scan(store, STORE_FRAMES, error);
 *     while (ok && scan_next(&scan, &frame))
 *         ok = ...;
 *     return scan_end(&scan) && ok;
 *
 * A row's text lasts as long as the store, and its bytes until the next row. Only a table that
 * spills may grow during a scan, and only under another key. */
struct scan {
    struct store *store;
    enum store_table table;
    struct error *error;
    bool failed;

    struct buffer window; /* rows that were read back */
    struct span left;     /* those that were not yet given */
    uint64_t end_offset;  /* of the window, in the spool */
    uint32_t next_extent, end_extent;
    ARRAY(struct placed_row) sorted_rows; /* in place of the extents, if those are out of order */
    size_t sorted_rows_read;
};

struct scan store_scan(struct store *store, enum store_table table, struct error *error);

/* Only the rows with this key. */
struct scan store_scan_key(struct store *store, enum store_table table, uint32_t key,
                           struct error *error);

/* Rows of a table that spills, and the bytes that they point to. */
struct row_amount {
    uint32_t rows;
    uint64_t bytes;
};

/* These two are for a table that spills and has no keys. */
struct row_amount store_amount(const struct store *store, enum store_table table);

/* One of so many runs of about equal length, which together are the table. Gives what lies before
 * it. */
struct scan store_scan_part(struct store *store, enum store_table table, size_t part,
                            size_t part_count, struct row_amount *before, struct error *error);

/* False at the end, or on a failure that scan_end will report. */
bool scan_next(struct scan *scan, void *row);
bool scan_end(struct scan *scan);

/* Copies a table that does not spill into an empty ARRAY whose items begin with its row struct. The
 * rest of each item is zeroed. Text stays the store's, where equal text has equal pointers. False
 * if memory runs out. */
#define store_load(store, table, array)                       \
    (array_extend_to(array, store_row_count(store, table)) && \
     (store_load_items(store, table, (array)->items, sizeof *(array)->items), true))

/* Frees the rows of such a table, which then has none. Their text stays. */
void store_drop_rows(struct store *store, enum store_table table);

void store_load_items(const struct store *store, enum store_table table, void *items,
                      size_t item_size);

#endif
