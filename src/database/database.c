#include "database/database.h"

#include <errno.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"

/* Many rows a statement go in several times as fast as one. */
enum {
    BATCH_ROWS = 64
};

const char *const database_table_names[DATABASE_TABLE_COUNT] = {
    [DATABASE_PROCESSES] = "processes",
    [DATABASE_THREADS] = "threads",
    [DATABASE_MAPPINGS] = "mappings",
    [DATABASE_FRAMES] = "frames",
    [DATABASE_SYMBOLS] = "symbols",
    [DATABASE_CALLSITES] = "callsites",
    [DATABASE_HEAPS] = "heaps",
    [DATABASE_DUMPS] = "dumps",
    [DATABASE_HEAP_CHANGES] = "heap_changes",
    [DATABASE_JAVA_CLASSES] = "java_classes",
    [DATABASE_JAVA_LABELS] = "java_labels",
    [DATABASE_JAVA_NODES] = "java_nodes",
    [DATABASE_JAVA_FIELDS] = "java_fields",
    [DATABASE_JAVA_GRAPHS] = "java_graphs",
    [DATABASE_JAVA_SUPERCLASSES] = "java_superclasses",
    [DATABASE_JAVA_OBJECTS] = "java_objects",
    [DATABASE_JAVA_ROOTS] = "java_roots",
    [DATABASE_JAVA_REFERENCES] = "java_references",
    [DATABASE_PERF_EVENTS] = "perf_events",
    [DATABASE_PERF_SAMPLES] = "perf_samples",
    [DATABASE_WARNINGS] = "warnings",
    [DATABASE_STATISTICS] = "statistics",
    [DATABASE_UNWINDING_TIMES] = "unwinding_times",
    [DATABASE_PACKET_TYPES] = "packet_types",
    [DATABASE_INPUTS] = "inputs",
};

int database_open_path(const char *path, int flags, sqlite3 **connection)
{
    char *plain = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
    int code = plain ? sqlite3_open_v2(plain, connection, flags | SQLITE_OPEN_NOMUTEX, NULL)
                     : SQLITE_NOMEM;
    sqlite3_free(plain);
    return code;
}

bool database_write_failed(const struct database *database, struct error *error)
{
    int code = sqlite3_errcode(database->connection);
    if (code == SQLITE_NOMEM || code == SQLITE_OK)
        return false;
    int cause = code == SQLITE_IOERR || code == SQLITE_CANTOPEN
                    ? sqlite3_system_errno(database->connection)
                    : 0;
    if (database->name)
        return fail_errno(error, cause, "cannot write %s: %s", database->name,
                          sqlite3_errmsg(database->connection));
    return fail(error, T2P_ERROR_IO,
                "cannot keep the database in the temporary folder: %s; free some space there, or "
                "set TMPDIR to another folder",
                sqlite3_errmsg(database->connection));
}

static bool execute(struct database *database, const char *sql, struct error *error)
{
    return sqlite3_exec(database->connection, sql, NULL, NULL, NULL) == SQLITE_OK ||
           database_write_failed(database, error);
}

bool database_create(struct database *database, const char *path, const char *name,
                     struct error *error)
{
    static const char schema[] = {
#include "database/schema.sql.inc"
        0};
    *database = (struct database){.name = name};
    int code = path ? database_open_path(path, SQLITE_OPEN_READWRITE, &database->connection)
                    : sqlite3_open_v2("", &database->connection,
                                      SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK)
        return database_write_failed(database, error);
    /* A file that fails is thrown away, so it needs no journal. */
    char *settings = sqlite3_mprintf(
        "PRAGMA page_size = 4096; PRAGMA cache_size = -16384; PRAGMA journal_mode = OFF;"
        "PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; BEGIN;"
        "PRAGMA application_id = %d; PRAGMA user_version = %d;",
        DATABASE_APPLICATION_ID, DATABASE_VERSION);
    bool ok = settings && execute(database, settings, error) && execute(database, schema, error);
    sqlite3_free(settings);
    return ok;
}

bool database_create_for_stream(struct database *database, struct error *error)
{
    *database = (struct database){0};
    struct temporary_file file = {0};
    char path[PATH_MAX];
    bool ok = temporary_file_open_named(&file, path, error) &&
              database_create(database, path, NULL, error);
    if (file.is_open)
        unlink(path);
    database->file = file;

    return ok;
}

void database_free(struct database *database)
{
    sqlite3_finalize(database->insert_batch);
    sqlite3_close(database->connection);
    temporary_file_free(&database->file);
    free(database->waiting.items);
    *database = (struct database){0};
}

static bool prepare_insert(struct database *database, struct error *error)
{
    struct buffer sql = {0};
    /* OR FAIL spares SQLite from keeping what it would need to undo a part of the statement. */
    buffer_printf(&sql, "INSERT OR FAIL INTO %s VALUES ", database_table_names[database->table]);
    for (size_t i = 0; i < database->waiting.count; i++)
        buffer_append_text(&sql, i == 0 ? "(?" : i % database->column_count == 0 ? "),(?" : ",?");
    buffer_append_text(&sql, ")");
    sqlite3_prepare_v2(database->connection, buffer_text(&sql), -1, &database->insert_batch, NULL);
    buffer_free(&sql);
    return database->insert_batch || database_write_failed(database, error);
}

static int bind_cell(sqlite3_stmt *statement, int at, const struct cell *cell)
{
    if (cell->text)
        return sqlite3_bind_text(statement, at, cell->text, -1, SQLITE_STATIC);
    return cell->is_null ? sqlite3_bind_null(statement, at)
                         : sqlite3_bind_int64(statement, at, cell->integer);
}

static bool insert_waiting(struct database *database, struct error *error)
{
    if (!database->insert_batch && !prepare_insert(database, error))
        return false;
    for (size_t i = 0; i < database->waiting.count; i++) {
        if (bind_cell(database->insert_batch, (int)i + 1, &database->waiting.items[i]) != SQLITE_OK)
            return database_write_failed(database, error);
    }
    database->waiting.count = 0;
    sqlite3_step(database->insert_batch);
    return sqlite3_reset(database->insert_batch) == SQLITE_OK ||
           database_write_failed(database, error);
}

void database_begin_table(struct database *database, enum database_table table)
{
    database->table = table;
}

bool database_add_row(struct database *database, const struct cell *cells, size_t count,
                      struct error *error)
{
    database->column_count = count;
    if (!array_reserve(&database->waiting, count))
        return false;
    memcpy(database->waiting.items + database->waiting.count, cells, count * sizeof *cells);
    database->waiting.count += count;
    return database->waiting.count < BATCH_ROWS * count || insert_waiting(database, error);
}

static void forget_insert(struct database *database)
{
    sqlite3_finalize(database->insert_batch);
    database->insert_batch = NULL;
}

bool database_end_table(struct database *database, struct error *error)
{
    forget_insert(database); /* the last batch is shorter */
    bool ok = database->waiting.count == 0 || insert_waiting(database, error);
    forget_insert(database);
    return ok;
}

bool database_commit(struct database *database, struct error *error)
{
    return execute(database, "COMMIT", error);
}

bool database_copy_out(struct database *database, t2p_write_fn *take, void *context,
                       const char *name, struct error *error)
{
    enum {
        PIECE_BYTES = 256 << 10
    };
    struct stat status;
    if (fstat(database->file.descriptor, &status) != 0)
        return fail_errno(error, errno, "cannot read the temporary database");
    uint8_t *piece = malloc(PIECE_BYTES);
    bool ok = piece != NULL;
    for (off_t at = 0; ok && at < status.st_size; at += PIECE_BYTES) {
        size_t size =
            status.st_size - at < PIECE_BYTES ? (size_t)(status.st_size - at) : PIECE_BYTES;
        ok = temporary_file_read(&database->file, (uint64_t)at, piece, size, error) &&
             (take(context, piece, size) == 0 || fail_errno(error, errno, "cannot write %s", name));
    }
    free(piece);
    return ok;
}
