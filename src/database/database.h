/* The database that users see, in an exported file or through a query. schema.sql is its schema.
 * It shares nothing with the working store, whose layout is free to change. */
#ifndef DATABASE_DATABASE_H
#define DATABASE_DATABASE_H

#include "base/array.h"
#include "base/error.h"
#include "base/span.h"
#include "base/temporary_file.h"

enum {
    DATABASE_APPLICATION_ID = 0x54325044, /* "T2PD" */
    DATABASE_VERSION = 2,
};

/* The values of heaps.kind. */
#define DATABASE_KIND_HEAP "heap"
#define DATABASE_KIND_JAVA_HEAP "java_heap"

/* The values of java_references.strength. */
#define DATABASE_STRONG "strong"
#define DATABASE_SOFT "soft"
#define DATABASE_WEAK "weak"

enum database_table {
    DATABASE_PROCESSES,
    DATABASE_THREADS,
    DATABASE_MAPPINGS,
    DATABASE_FRAMES,
    DATABASE_SYMBOLS,
    DATABASE_CALLSITES,
    DATABASE_HEAPS,
    DATABASE_DUMPS,
    DATABASE_HEAP_CHANGES,
    DATABASE_JAVA_CLASSES,
    DATABASE_JAVA_LABELS,
    DATABASE_JAVA_NODES,
    DATABASE_JAVA_FIELDS,
    DATABASE_JAVA_GRAPHS,
    DATABASE_JAVA_SUPERCLASSES,
    DATABASE_JAVA_OBJECTS,
    DATABASE_JAVA_ROOTS,
    DATABASE_JAVA_REFERENCES,
    DATABASE_PERF_EVENTS,
    DATABASE_PERF_SAMPLES,
    DATABASE_WARNINGS,
    DATABASE_STATISTICS,
    DATABASE_UNWINDING_TIMES,
    DATABASE_PACKET_TYPES,
    DATABASE_INPUTS,
    DATABASE_TABLE_COUNT,
};

/* A set of tables has a bit for each. */
#define ALL_DATABASE_TABLES ((1U << DATABASE_TABLE_COUNT) - 1)

extern const char *const database_table_names[DATABASE_TABLE_COUNT];

/* A value to write: text if it has any, else NULL or an integer. */
struct cell {
    const char *text;
    int64_t integer;
    bool is_null;
};

/* Zeroed, there is none. */
struct database {
    struct sqlite3 *connection;
    const char *name;           /* for messages; NULL if it is temporary */
    struct temporary_file file; /* of one that is to be copied out */

    /* The table that is being filled. */
    enum database_table table;
    size_t column_count;
    ARRAY(struct cell) waiting;
    struct sqlite3_stmt *insert_batch;
};

/* Makes the empty tables in the empty file at `path`, which messages call `name`. If both are
 * NULL, the database is temporary, and spills to disk past its cache. Free it even after a
 * failure. */
bool database_create(struct database *database, const char *path, const char *name,
                     struct error *error);

/* The same for a database that goes to a stream, which SQLite cannot write to. It is kept in a
 * temporary file until database_copy_out. */
bool database_create_for_stream(struct database *database, struct error *error);

void database_free(struct database *database);

/* Tables are filled one at a time. The text of a row must last until its table is ended. */
void database_begin_table(struct database *database, enum database_table table);
bool database_add_row(struct database *database, const struct cell *cells, size_t count,
                      struct error *error);
bool database_end_table(struct database *database, struct error *error);

/* Completes the file. */
bool database_commit(struct database *database, struct error *error);

/* Passes on the bytes of a committed database. `name` is where they go, for messages. */
bool database_copy_out(struct database *database, t2p_write_fn *take, void *context,
                       const char *name, struct error *error);

/* Opens a file by a path that SQLite cannot take for a URI or a special name. Returns
 * SQLite's result code. */
int database_open_path(const char *path, int flags, struct sqlite3 **connection);

/* Describes the connection's last failure, as one to write. Always false. */
bool database_write_failed(const struct database *database, struct error *error);

#endif
