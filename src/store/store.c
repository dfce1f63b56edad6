#include "store/store.h"

#include "store/spool.h"
#include "store/tables.h"

/* What one read takes from the spool, unless a single row is larger. */
enum {
    EXTENT_BYTES = 256 * 1024
};

/* Whole rows that lie side by side in the spool: each is its struct, and then its bytes. */
struct extent {
    uint64_t offset;
    uint32_t size;
    uint32_t next; /* of the same table and key, or NO_INDEX */
    uint32_t row_count;
};

/* The spooled rows of one table that have one key. */
struct chain {
    struct chain_key {
        uint32_t table;
        uint32_t key;
    } key;
    uint32_t first_extent;
    uint32_t last_extent;
    int64_t last_order;
    bool is_out_of_order;
};

struct placed_row {
    int64_t order;
    struct extent extent;
};

struct store {
    bool drops_java_graphs;
    uint32_t row_counts[STORE_TABLE_COUNT];
    struct buffer rows[STORE_TABLE_COUNT]; /* of the tables that are not spooled */
    struct string_pool strings;            /* the text and bytes of those */

    struct spool spool;
    ARRAY(struct extent) extents;
    struct table chains;
};

struct store *store_create(struct workers *workers)
{
    struct store *store = malloc(sizeof *store);
    if (store)
        *store = (struct store){.spool.workers = workers, .chains = TABLE_OF(struct chain)};
    return store;
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    for (size_t i = 0; i < STORE_TABLE_COUNT; i++)
        buffer_free(&store->rows[i]);
    string_pool_free(&store->strings);
    spool_free(&store->spool);
    free(store->extents.items);
    table_free(&store->chains);
    free(store);
}

void store_drop_java_graphs(struct store *store)
{
    store->drops_java_graphs = true;
}

bool store_keeps_java_graphs(const struct store *store)
{
    return !store->drops_java_graphs;
}

#define MEMBER_OF(type, row, member) (*(type *)((uint8_t *)(row) + (member).offset))
#define VALUE_OF(type, row, member) (*(type const *)((const uint8_t *)(row) + (member).offset))

static bool keep_row(struct store *store, enum store_table table, const void *row)
{
    const struct table_layout *layout = &table_layouts[table];
    uint8_t *copy = buffer_room(&store->rows[table], layout->row_size);
    if (!copy)
        return false;
    memcpy(copy, row, layout->row_size);
    for (size_t i = 0; i < COUNT_OF(layout->texts) && layout->texts[i].exists; i++) {
        const char **text = &MEMBER_OF(const char *, copy, layout->texts[i]);
        *text = string_pool_copy(&store->strings, span_of_text(*text));
        if (!*text)
            return false;
    }
    if (layout->bytes.exists) {
        struct span *bytes = &MEMBER_OF(struct span, copy, layout->bytes);
        bytes->data = (const uint8_t *)string_pool_copy(&store->strings, *bytes);
        if (!bytes->data)
            return false;
    }
    store->rows[table].size += layout->row_size;
    return true;
}

/* Notes that the spool's next `size` bytes are a row of the chain. */
static bool extend_chain(struct store *store, struct chain *chain, bool is_new, size_t size)
{
    struct extent added = {spool_size(&store->spool), (uint32_t)size, NO_INDEX, 1};
    if (!is_new) {
        struct extent *last = &store->extents.items[chain->last_extent];
        if (last->offset + last->size == added.offset && last->size + size <= EXTENT_BYTES) {
            last->size += added.size;
            last->row_count++;
            return true;
        }
    }
    if (size > UINT32_MAX || !array_append(&store->extents, added))
        return false;
    uint32_t index = (uint32_t)store->extents.count - 1;
    *(is_new ? &chain->first_extent : &store->extents.items[chain->last_extent].next) = index;
    chain->last_extent = index;
    return true;
}

static bool spool_row(struct store *store, enum store_table table, const void *row,
                      struct error *error)
{
    const struct table_layout *layout = &table_layouts[table];
    struct span bytes = VALUE_OF(struct span, row, layout->bytes);
    struct chain_key key = {table, layout->key.exists ? VALUE_OF(uint32_t, row, layout->key) : 0};
    bool is_new;
    struct chain *chain = table_intern(&store->chains, &key, &is_new);
    if (!chain)
        return false;
    is_new |= chain->first_extent == NO_INDEX;
    if (!extend_chain(store, chain, is_new, layout->row_size + bytes.size))
        return false;
    if (layout->order.exists) {
        int64_t order = VALUE_OF(int64_t, row, layout->order);
        chain->is_out_of_order |= !is_new && order < chain->last_order;
        chain->last_order = order;
    }
    return spool_append(&store->spool, (struct span){row, layout->row_size}, error) &&
           spool_append(&store->spool, bytes, error);
}

bool store_insert(struct store *store, enum store_table table, const void *row, struct error *error)
{
    bool ok = table_layouts[table].is_spooled ? spool_row(store, table, row, error)
                                              : keep_row(store, table, row);
    store->row_counts[table] += ok;
    return ok;
}

const char *store_text(struct store *store, struct span text)
{
    return string_pool_copy(&store->strings, text);
}

bool store_insert_pooled(struct store *store, enum store_table table, const void *row)
{
    buffer_append(&store->rows[table], row, table_layouts[table].row_size);
    store->row_counts[table] += !store->rows[table].failed;
    return !store->rows[table].failed;
}

void store_clear_key(struct store *store, enum store_table table, uint32_t key)
{
    struct chain *chain = table_find(&store->chains, &(struct chain_key){table, key});
    if (chain)
        *chain = (struct chain){.key = chain->key, .first_extent = NO_INDEX};
}

bool store_flush(struct store *store, struct error *error)
{
    return spool_finish(&store->spool, error);
}

uint32_t store_row_count(const struct store *store, enum store_table table)
{
    return store->row_counts[table];
}

static bool read_extent(struct scan *scan, struct extent extent)
{
    scan->window.size = 0;
    uint8_t *room = buffer_room(&scan->window, extent.size);
    scan->failed =
        !room || !spool_read(&scan->store->spool, extent.offset, room, extent.size, scan->error);
    scan->left = (struct span){room, scan->failed ? 0 : extent.size};
    scan->end_offset = extent.offset + extent.size;
    return !scan->failed;
}

static bool read_next_extent(struct scan *scan)
{
    if (scan->sorted_rows_read < scan->sorted_rows.count)
        return read_extent(scan, scan->sorted_rows.items[scan->sorted_rows_read++].extent);
    if (scan->next_extent == scan->end_extent)
        return false;
    struct extent extent = scan->store->extents.items[scan->next_extent];
    scan->next_extent = extent.next;
    return read_extent(scan, extent);
}

bool scan_next(struct scan *scan, void *row)
{
    const struct table_layout *layout = &table_layouts[scan->table];
    if (scan->failed || (scan->left.size == 0 && !read_next_extent(scan)))
        return false;
    memcpy(row, scan->left.data, layout->row_size);
    scan->left = span_after(scan->left, layout->row_size);
    if (layout->is_spooled) {
        struct span *bytes = &MEMBER_OF(struct span, row, layout->bytes);
        bytes->data = scan->left.data;
        scan->left = span_after(scan->left, bytes->size);
    }
    return true;
}

static int compare_placed_rows(const void *a, const void *b)
{
    const struct placed_row *left = a, *right = b;
    return left->order != right->order ? COMPARE(left->order, right->order)
                                       : COMPARE(left->extent.offset, right->extent.offset);
}

/* Uses up the scan's extents, and leaves it a list of their rows instead. */
static bool sort_rows(struct scan *scan)
{
    const struct table_layout *layout = &table_layouts[scan->table];
    void *row = malloc(layout->row_size);
    bool ok = row != NULL;
    while (ok && scan_next(scan, row)) {
        size_t size = layout->row_size + VALUE_OF(struct span, row, layout->bytes).size;
        struct extent extent = {scan->end_offset - scan->left.size - size, (uint32_t)size, NO_INDEX,
                                1};
        ok = array_append(&scan->sorted_rows,
                          (struct placed_row){VALUE_OF(int64_t, row, layout->order), extent});
        scan->sorted_rows_read = scan->sorted_rows.count;
    }
    free(row);
    array_sort(&scan->sorted_rows, compare_placed_rows);
    scan->sorted_rows_read = 0;
    return ok && !scan->failed;
}

struct scan store_scan_key(struct store *store, enum store_table table, uint32_t key,
                           struct error *error)
{
    const struct chain *chain = table_find(&store->chains, &(struct chain_key){table, key});
    struct scan scan = {.store = store,
                        .table = table,
                        .error = error,
                        .left = buffer_span(&store->rows[table]),
                        .next_extent = chain ? chain->first_extent : NO_INDEX,
                        .end_extent = NO_INDEX};
    if (chain && chain->is_out_of_order)
        scan.failed = !sort_rows(&scan);
    return scan;
}

struct scan store_scan(struct store *store, enum store_table table, struct error *error)
{
    return store_scan_key(store, table, 0, error);
}

/* Steps past the extents that begin before the row `wanted`, and returns the next. */
static uint32_t pass_extents(const struct store *store, enum store_table table, uint64_t wanted,
                             struct row_amount *passed)
{
    const struct chain *chain = table_find(&store->chains, &(struct chain_key){table, 0});
    uint32_t at = chain ? chain->first_extent : NO_INDEX;
    for (*passed = (struct row_amount){0}; at != NO_INDEX && passed->rows < wanted;) {
        struct extent extent = store->extents.items[at];
        passed->rows += extent.row_count;
        passed->bytes += extent.size - extent.row_count * table_layouts[table].row_size;
        at = extent.next;
    }
    return at;
}

struct row_amount store_amount(const struct store *store, enum store_table table)
{
    struct row_amount all;
    pass_extents(store, table, UINT64_MAX, &all);
    return all;
}

struct scan store_scan_part(struct store *store, enum store_table table, size_t part,
                            size_t part_count, struct row_amount *before, struct error *error)
{
    struct scan scan = store_scan(store, table, error);
    uint64_t count = store->row_counts[table];
    scan.end_extent = pass_extents(store, table, count * (part + 1) / part_count, before);
    scan.next_extent = pass_extents(store, table, count * part / part_count, before);
    return scan;
}

bool scan_end(struct scan *scan)
{
    buffer_free(&scan->window);
    free(scan->sorted_rows.items);
    *scan = (struct scan){.failed = scan->failed};
    return !scan->failed;
}

void store_drop_rows(struct store *store, enum store_table table)
{
    buffer_free(&store->rows[table]);
    store->row_counts[table] = 0;
}

void store_load_items(const struct store *store, enum store_table table, void *items,
                      size_t item_size)
{
    size_t row_size = table_layouts[table].row_size;
    for (size_t i = 0; i < store->row_counts[table]; i++)
        memcpy((uint8_t *)items + i * item_size, store->rows[table].data + i * row_size, row_size);
}
