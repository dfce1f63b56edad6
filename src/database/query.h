/* A user's statement, which can read a database and do nothing else. */
#ifndef DATABASE_QUERY_H
#define DATABASE_QUERY_H

#include "base/arena.h"
#include "database/database.h"

enum query_type {
    QUERY_NULL,
    QUERY_INTEGER,
    QUERY_REAL,
    QUERY_TEXT,
    QUERY_BLOB,
};

struct query_value {
    enum query_type type;
    int64_t integer;
    double real;
    struct span bytes; /* of a blob, or else the value as text, which may be invalid UTF-8 */
};

/* Zeroed, there is none. */
struct query {
    struct database *database;
    struct sqlite3_stmt *statement;
    uint32_t tables; /* the set that it names, itself or through views */
    size_t column_count;
    const char **column_names;
    struct query_value *row;
    struct arena names;
};

/* Checks the statement against the tables while they are empty, so that a mistake shows before the
 * trace is read. Free the query even after a failure. */
bool query_prepare(struct query *query, struct database *database, const char *sql,
                   struct error *error);
void query_free(struct query *query);

/* Takes one row, which lasts until the call returns. */
typedef bool query_row_fn(void *context, const struct query_value *row, struct error *error);

/* Call it once, when the query's tables are filled. */
bool query_run(struct query *query, query_row_fn *take_row, void *context, struct error *error);

#endif
