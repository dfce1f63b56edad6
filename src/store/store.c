#include "store/store.h"

#include <sqlite3.h>

#include "base/buffer.h"
#include "store/tables.h"

/* A statement of 128 rows inserts over four times as many rows a second as a statement of one.
 * A row larger than a batch gains nothing from waiting, and is not worth copying. */
enum {
    STATEMENT_ROWS = 128,
    BATCH_BYTES = 512 * 1024,
};

enum statement_kind {
    INSERT_ONE,
    INSERT_MANY,
    SELECT_ALL,
    SELECT_KEY,
    DELETE_KEY,
    STATEMENT_KINDS,
};

struct batch {
    struct buffer rows;    /* structs */
    struct arena pointees; /* their text and bytes */
    size_t size;           /* of both */
};

struct table_state {
    sqlite3_stmt *statements[STATEMENT_KINDS]; /* prepared when first needed */
    uint32_t row_count;
    struct batch batch;
};

struct store {
    sqlite3 *database;
    struct table_state tables[STORE_TABLE_COUNT];
    struct workers *workers;
    bool drops_java_graphs;
    /* While this runs, the database and the next two members are its alone. */
    struct background_thread writer;
    enum store_table written_table;
    struct batch written_batch;
};

static bool sqlite_failed(int code, struct error *error)
{
    if (code == SQLITE_NOMEM)
        return false;
    return fail(error, T2P_ERROR_IO,
                "cannot keep the trace's tables in the temporary folder: %s; free some space "
                "there, or set TMPDIR to another folder",
                sqlite3_errstr(code));
}

struct store *store_create(struct workers *workers, struct error *error)
{
    static const char schema[] = {
#include "store/schema.sql.inc"
        0};
    struct store *store = calloc(1, sizeof *store);
    if (!store)
        return NULL;
    store->workers = workers;
    /* With no name, SQLite makes a file only when the cache is full, and unlinks it at once. */
    int code =
        sqlite3_open_v2("", &store->database,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(store->database, schema, NULL, NULL, NULL);
    if (code == SQLITE_OK)
        return store;
    sqlite_failed(code, error);
    store_destroy(store);
    return NULL;
}

static void batch_free(struct batch *batch)
{
    buffer_free(&batch->rows);
    arena_free(&batch->pointees);
    batch->size = 0;
}

void store_destroy(struct store *store)
{
    if (!store)
        return;
    background_free(&store->writer);
    batch_free(&store->written_batch);
    for (size_t i = 0; i < STORE_TABLE_COUNT; i++) {
        for (size_t kind = 0; kind < STATEMENT_KINDS; kind++)
            sqlite3_finalize(store->tables[i].statements[kind]);
        batch_free(&store->tables[i].batch);
    }
    sqlite3_close(store->database);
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

static void write_sql(struct buffer *sql, const struct table_layout *layout,
                      enum statement_kind kind)
{
    if (kind == SELECT_ALL) {
        buffer_printf(sql, "SELECT * FROM %s ORDER BY rowid", layout->name);
    } else if (kind == SELECT_KEY) {
        buffer_printf(sql, "SELECT * FROM %s WHERE key = ? ORDER BY %s", layout->name,
                      layout->key_order);
    } else if (kind == DELETE_KEY) {
        buffer_printf(sql, "DELETE FROM %s WHERE key = ?", layout->name);
    } else {
        buffer_printf(sql, "INSERT INTO %s VALUES ", layout->name);
        for (size_t row = 0; row < (kind == INSERT_MANY ? STATEMENT_ROWS : 1); row++) {
            buffer_append_text(sql, row == 0 ? "(?" : ",(?");
            for (const struct column *column = layout->columns + 1; column->type; column++)
                buffer_append_text(sql, ",?");
            buffer_append_text(sql, ")");
        }
    }
}

static sqlite3_stmt *statement_for(struct store *store, enum store_table table,
                                   enum statement_kind kind, struct error *error)
{
    sqlite3_stmt **statement = &store->tables[table].statements[kind];
    if (!*statement) {
        struct buffer sql = {0};
        write_sql(&sql, &table_layouts[table], kind);
        int code = sqlite3_prepare_v2(store->database, buffer_text(&sql), -1, statement, NULL);
        if (code != SQLITE_OK)
            sqlite_failed(code, error);
        buffer_free(&sql);
    }
    return *statement;
}

static bool run(sqlite3_stmt *statement, struct error *error)
{
    int code = sqlite3_step(statement);
    sqlite3_reset(statement);
    return code == SQLITE_DONE || sqlite_failed(code, error);
}

static int bind_column(sqlite3_stmt *statement, int at, enum column_type type, const void *member)
{
    const struct span *bytes = member;
    switch (type) {
    case COLUMN_BOOL:
        return sqlite3_bind_int(statement, at, *(const bool *)member);
    case COLUMN_32_BITS:
        return sqlite3_bind_int64(statement, at, *(const uint32_t *)member);
    case COLUMN_64_BITS:
        return sqlite3_bind_int64(statement, at, *(const int64_t *)member);
    case COLUMN_TEXT:
        return sqlite3_bind_text(statement, at, *(const char *const *)member, -1, SQLITE_STATIC);
    default:
        return sqlite3_bind_blob64(statement, at, bytes->data, bytes->size, SQLITE_STATIC);
    }
}

/* `count` is 1 or STATEMENT_ROWS. */
static bool insert_rows(struct store *store, enum store_table table, const uint8_t *rows,
                        size_t count, struct error *error)
{
    const struct table_layout *layout = &table_layouts[table];
    sqlite3_stmt *statement =
        statement_for(store, table, count == 1 ? INSERT_ONE : INSERT_MANY, error);
    if (!statement)
        return false;
    int at = 1;
    for (size_t i = 0; i < count; i++, rows += layout->row_size) {
        for (const struct column *column = layout->columns; column->type; column++) {
            int code = bind_column(statement, at++, column->type, rows + column->offset);
            if (code != SQLITE_OK)
                return sqlite_failed(code, error);
        }
    }
    return run(statement, error);
}

static bool insert_batch(struct store *store, enum store_table table, struct batch *batch,
                         struct error *error)
{
    size_t row_size = table_layouts[table].row_size, count = batch->rows.size / row_size;
    bool ok = true;
    for (size_t at = 0, step; ok && at < count; at += step) {
        step = count - at >= STATEMENT_ROWS ? STATEMENT_ROWS : 1;
        ok = insert_rows(store, table, batch->rows.data + at * row_size, step, error);
    }
    batch->rows.size = batch->size = 0;
    arena_reset(&batch->pointees);
    return ok;
}

static bool write_batch(void *context, struct error *error)
{
    struct store *store = context;
    return insert_batch(store, store->written_table, &store->written_batch, error);
}

static bool hand_over_batch(struct store *store, enum store_table table, struct error *error)
{
    if (!background_wait(&store->writer, error))
        return false;
    struct batch emptied = store->written_batch;
    store->written_table = table;
    store->written_batch = store->tables[table].batch;
    store->tables[table].batch = emptied;
    background_start(&store->writer, store->workers, write_batch, store);
    return true;
}

/* Afterwards the table is complete, and the database is this thread's. */
static bool flush(struct store *store, enum store_table table, struct error *error)
{
    return background_wait(&store->writer, error) &&
           insert_batch(store, table, &store->tables[table].batch, error);
}

bool store_flush(struct store *store, struct error *error)
{
    background_free(&store->writer);
    bool ok = true;
    for (enum store_table table = 0; ok && table < STORE_TABLE_COUNT; table++)
        ok = flush(store, table, error);
    return ok;
}

/* What a text or bytes member points to; absent for a number. */
static struct span pointee(const struct column *column, const uint8_t *row)
{
    const void *member = row + column->offset;
    if (column->type == COLUMN_TEXT)
        return span_of_text(*(const char *const *)member);
    return column->type == COLUMN_BYTES ? *(const struct span *)member : (struct span){0};
}

static bool point_at(const struct column *column, uint8_t *row, const char *copy)
{
    void *member = row + column->offset;
    if (column->type == COLUMN_TEXT)
        *(const char **)member = copy;
    else
        ((struct span *)member)->data = (const uint8_t *)copy;
    return copy != NULL;
}

bool store_insert(struct store *store, enum store_table table, const void *row, struct error *error)
{
    const struct table_layout *layout = &table_layouts[table];
    struct batch *batch = &store->tables[table].batch;
    store->tables[table].row_count++;
    uint8_t *copy = buffer_room(&batch->rows, layout->row_size);
    if (!copy)
        return false;
    memcpy(copy, row, layout->row_size);
    for (const struct column *column = layout->columns; column->type; column++) {
        struct span bytes = pointee(column, row);
        if (bytes.size > BATCH_BYTES)
            return flush(store, table, error) && insert_rows(store, table, row, 1, error);
        if (bytes.data && !point_at(column, copy, arena_copy(&batch->pointees, bytes)))
            return false;
        batch->size += bytes.size;
    }
    batch->rows.size += layout->row_size;
    batch->size += layout->row_size;
    return batch->size < BATCH_BYTES || hand_over_batch(store, table, error);
}

uint32_t store_row_count(const struct store *store, enum store_table table)
{
    return store->tables[table].row_count;
}

static struct scan start(struct store *store, enum store_table table, enum statement_kind kind,
                         uint32_t key, struct error *error)
{
    struct scan scan = {.store = store, .table = table, .error = error};
    if (flush(store, table, error))
        scan.statement = statement_for(store, table, kind, error);
    scan.failed = !scan.statement;
    if (scan.statement && kind != SELECT_ALL)
        sqlite3_bind_int64(scan.statement, 1, key);
    return scan;
}

bool store_delete_key(struct store *store, enum store_table table, uint32_t key,
                      struct error *error)
{
    struct scan deletion = start(store, table, DELETE_KEY, key, error);
    return !deletion.failed && run(deletion.statement, error);
}

struct scan store_scan(struct store *store, enum store_table table, struct error *error)
{
    return start(store, table, SELECT_ALL, 0, error);
}

struct scan store_scan_key(struct store *store, enum store_table table, uint32_t key,
                           struct error *error)
{
    return start(store, table, SELECT_KEY, key, error);
}

static bool read_column(sqlite3_stmt *statement, int at, enum column_type type, void *member)
{
    struct span *bytes = member;
    switch (type) {
    case COLUMN_BOOL:
        *(bool *)member = sqlite3_column_int(statement, at) != 0;
        return true;
    case COLUMN_32_BITS:
        *(uint32_t *)member = (uint32_t)sqlite3_column_int64(statement, at);
        return true;
    case COLUMN_64_BITS:
        *(int64_t *)member = sqlite3_column_int64(statement, at);
        return true;
    case COLUMN_TEXT:
        *(const char **)member = (const char *)sqlite3_column_text(statement, at);
        return *(const char **)member != NULL;
    default:
        bytes->data = sqlite3_column_blob(statement, at);
        bytes->size = (size_t)sqlite3_column_bytes(statement, at);
        return bytes->data || bytes->size == 0;
    }
}

bool scan_next(struct scan *scan, void *row)
{
    scan->failed |= !background_wait(&scan->store->writer, scan->error);
    if (scan->failed)
        return false;
    int code = sqlite3_step(scan->statement);
    if (code != SQLITE_ROW) {
        scan->failed = code != SQLITE_DONE && !sqlite_failed(code, scan->error);
        return false;
    }
    const struct column *columns = table_layouts[scan->table].columns;
    for (int at = 0; columns[at].type && !scan->failed; at++)
        scan->failed = !read_column(scan->statement, at, columns[at].type,
                                    (uint8_t *)row + columns[at].offset);
    return !scan->failed;
}

bool scan_end(struct scan *scan)
{
    scan->failed |= !background_wait(&scan->store->writer, scan->error);
    sqlite3_reset(scan->statement);
    return !scan->failed;
}

bool store_load_items(struct store *store, enum store_table table, void *items, size_t item_size,
                      struct string_pool *strings, struct error *error)
{
    uint32_t count = store_row_count(store, table);
    if (count == 0)
        return true;
    struct scan scan = store_scan(store, table, error);
    bool ok = true;
    for (uint8_t *row = items; ok && count-- > 0 && scan_next(&scan, row); row += item_size) {
        for (const struct column *column = table_layouts[table].columns; ok && column->type;
             column++) {
            struct span bytes = pointee(column, row);
            ok = !bytes.data || point_at(column, row, string_pool_copy(strings, bytes));
        }
    }
    return scan_end(&scan) && ok;
}
