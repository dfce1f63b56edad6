#include "database/query.h"

#include <sqlite3.h>

#include "database/regexp.h"

#define MANUAL "`man 5 trace_to_text` describes the tables"

/* Many pragmas act as soon as they are prepared. These only describe the tables. */
static bool is_harmless_pragma(const char *name)
{
    static const char *const names[] = {"table_info", "table_xinfo", "table_list",
                                        "index_list", "index_info",  "foreign_key_list"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (sqlite3_stricmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

/* Refuses what SQLite counts as read-only because it changes no table. */
static int authorize(void *context, int action, const char *name, const char *argument,
                     const char *schema, const char *view)
{
    (void)context, (void)schema, (void)view;
    if (action == SQLITE_PRAGMA) {
        bool reads_identity = !argument && (sqlite3_stricmp(name, "user_version") == 0 ||
                                            sqlite3_stricmp(name, "application_id") == 0);
        return reads_identity || is_harmless_pragma(name) ? SQLITE_OK : SQLITE_DENY;
    }
    return action == SQLITE_ATTACH || action == SQLITE_DETACH || action == SQLITE_TRANSACTION ||
                   action == SQLITE_SAVEPOINT
               ? SQLITE_DENY
               : SQLITE_OK;
}

static int prepare_guarded(sqlite3 *connection, const char *sql, sqlite3_stmt **statement,
                           const char **rest)
{
    sqlite3_set_authorizer(connection, authorize, NULL);
    int code = sqlite3_prepare_v2(connection, sql, -1, statement, rest);
    sqlite3_set_authorizer(connection, NULL, NULL);
    return code;
}

static bool check_nothing_follows(sqlite3 *connection, const char *rest, struct error *error)
{
    sqlite3_stmt *statement = NULL;
    int code = prepare_guarded(connection, rest, &statement, NULL);
    bool has_more = code != SQLITE_OK || statement;
    sqlite3_finalize(statement);
    return code != SQLITE_NOMEM &&
           (!has_more ||
            fail(error, T2P_ERROR_USAGE, "query runs one statement, but the SQL goes on: %s",
                 rest + strspn(rest, " \t\r\n")));
}

static bool prepare_statement(struct query *query, const char *sql, struct error *error)
{
    sqlite3 *connection = query->database->connection;
    const char *rest;
    int code = prepare_guarded(connection, sql, &query->statement, &rest);
    if (code == SQLITE_NOMEM)
        return false;
    if (code == SQLITE_AUTH || (query->statement && !sqlite3_stmt_readonly(query->statement)))
        return fail(error, T2P_ERROR_USAGE,
                    "query only reads the trace's tables; for other statements, run export-db and "
                    "open its file in sqlite3");
    if (code != SQLITE_OK)
        return fail(error, T2P_ERROR_USAGE, "the SQL is wrong: %s; " MANUAL,
                    sqlite3_errmsg(connection));
    if (sqlite3_column_count(query->statement) == 0)
        return fail(error, T2P_ERROR_USAGE, "the SQL has no SELECT statement; " MANUAL);
    if (!check_nothing_follows(connection, rest, error))
        return false;
    return sqlite3_bind_parameter_count(query->statement) == 0 ||
           fail(error, T2P_ERROR_USAGE, "the SQL has a parameter; write its value in its place");
}

static bool describe_columns(struct query *query)
{
    query->column_count = (size_t)sqlite3_column_count(query->statement);
    query->column_names = allocate_zeroed(query->column_count, sizeof *query->column_names);
    query->row = allocate_zeroed(query->column_count, sizeof *query->row);
    bool ok = query->column_names && query->row;
    for (size_t i = 0; ok && i < query->column_count; i++) {
        const char *name = sqlite3_column_name(query->statement, (int)i);
        query->column_names[i] = name ? arena_copy(&query->names, span_of_text(name)) : NULL;
        ok = query->column_names[i] != NULL;
    }
    return ok;
}

/* A statement needs the tables without which it does not compile. The authorizer cannot tell: it
 * does not hear of a table whose only use is in USING or a NATURAL JOIN. */
static bool find_tables(struct query *query, const char *sql, struct error *error)
{
    struct database probe;
    bool ok = database_create(&probe, NULL, NULL, error) && regexp_define(&probe);
    /* Without a journal, a table that is dropped does not come back. */
    ok = ok && (sqlite3_exec(probe.connection, "COMMIT; PRAGMA journal_mode = MEMORY", NULL, NULL,
                             NULL) == SQLITE_OK ||
                database_write_failed(&probe, error));
    for (size_t table = 0; ok && table < DATABASE_TABLE_COUNT; table++) {
        const char *name = database_table_names[table];
        char *drop = sqlite3_mprintf("SAVEPOINT probe; DROP TABLE %s", name);
        ok = drop && sqlite3_exec(probe.connection, drop, NULL, NULL, NULL) == SQLITE_OK;
        sqlite3_free(drop);
        sqlite3_stmt *statement = NULL;
        if (ok && prepare_guarded(probe.connection, sql, &statement, NULL) != SQLITE_OK)
            query->tables |= 1U << table;
        sqlite3_finalize(statement);
        ok = (ok &&
              sqlite3_exec(probe.connection, "ROLLBACK TO probe", NULL, NULL, NULL) == SQLITE_OK) ||
             database_write_failed(&probe, error);
    }
    database_free(&probe);
    return ok;
}

bool query_prepare(struct query *query, struct database *database, const char *sql,
                   struct error *error)
{
    *query = (struct query){.database = database};
    sqlite3_limit(database->connection, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    return regexp_define(database) && prepare_statement(query, sql, error) &&
           describe_columns(query) && find_tables(query, sql, error);
}

void query_free(struct query *query)
{
    sqlite3_finalize(query->statement);
    free(query->column_names);
    free(query->row);
    arena_free(&query->names);
}

static bool read_value(sqlite3_stmt *statement, int column, struct query_value *value)
{
    int type = sqlite3_column_type(statement, column);
    *value = (struct query_value){.type = QUERY_NULL, .bytes = span_of_text("")};
    if (type == SQLITE_NULL)
        return true;
    if (type == SQLITE_INTEGER) {
        value->type = QUERY_INTEGER;
        value->integer = sqlite3_column_int64(statement, column);
    } else if (type == SQLITE_FLOAT) {
        value->type = QUERY_REAL;
        value->real = sqlite3_column_double(statement, column);
    } else {
        value->type = type == SQLITE_TEXT ? QUERY_TEXT : QUERY_BLOB;
    }
    value->bytes.data = sqlite3_column_text(statement, column);
    value->bytes.size = (size_t)sqlite3_column_bytes(statement, column);
    return value->bytes.data != NULL;
}

bool query_run(struct query *query, query_row_fn *take_row, void *context, struct error *error)
{
    sqlite3 *connection = query->database->connection;
    sqlite3_set_authorizer(connection, authorize, NULL);
    int code;
    while ((code = sqlite3_step(query->statement)) == SQLITE_ROW) {
        for (size_t i = 0; i < query->column_count; i++) {
            if (!read_value(query->statement, (int)i, &query->row[i]))
                return false;
        }
        if (!take_row(context, query->row, error))
            return false;
    }
    if (code == SQLITE_NOMEM || code == SQLITE_FULL || code == SQLITE_IOERR ||
        code == SQLITE_CANTOPEN)
        return database_write_failed(query->database, error);
    return code == SQLITE_DONE ||
           fail(error, T2P_ERROR_BAD_INPUT, "the SQL failed: %s", sqlite3_errmsg(connection));
}
