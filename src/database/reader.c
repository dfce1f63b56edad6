#include "database/reader.h"

#include <inttypes.h>
#include <sqlite3.h>
#include <unistr.h>

#include "base/buffer.h"
#include "database/header.h"

enum {
    LOCK_WAIT_MS = 5000,
    XINFO_HIDDEN = 6, /* a column of PRAGMA table_xinfo */
};

#define REMEDY "; undo any edit, or export the trace again"

static bool read_failed(struct database_reader *reader)
{
    int code = sqlite3_errcode(reader->connection);
    if (code == SQLITE_NOMEM || code == SQLITE_OK)
        return false;
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return fail(reader->error, T2P_ERROR_BAD_INPUT, "the database is damaged: %s" REMEDY,
                    sqlite3_errmsg(reader->connection));
    return fail(reader->error, T2P_ERROR_IO, "cannot read the database: %s",
                sqlite3_errmsg(reader->connection));
}

bool reader_open(struct database_reader *reader, const char *path, struct error *error)
{
    *reader = (struct database_reader){.error = error};
    if (!database_header_check(path, &reader->version, error))
        return false;
    if (database_open_path(path, SQLITE_OPEN_READONLY, &reader->connection) != SQLITE_OK)
        return read_failed(reader);
    /* Nothing that the file defines may run. */
    sqlite3_db_config(reader->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(reader->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_drop_modules(reader->connection, NULL);
    sqlite3_busy_timeout(reader->connection, LOCK_WAIT_MS);
    return sqlite3_exec(reader->connection, "PRAGMA cell_size_check = ON; BEGIN", NULL, NULL,
                        NULL) == SQLITE_OK ||
           read_failed(reader);
}

void reader_close(struct database_reader *reader)
{
    sqlite3_close(reader->connection);
    for (size_t i = 0; i < DATABASE_TABLE_COUNT; i++)
        free(reader->ids[i].rest.items);
}

bool reader_refuse(struct database_reader *reader, const char *format, ...)
{
    struct buffer problem = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&problem, format, arguments);
    va_end(arguments);
    error_record(reader->error, T2P_ERROR_BAD_INPUT, 0, "table %s, id %" PRId64 ": %s" REMEDY,
                 database_table_names[reader->table], reader->id, buffer_text(&problem));
    buffer_free(&problem);
    return false;
}

bool reader_add_up(struct database_reader *reader, int64_t *total, int64_t amount)
{
    return !__builtin_add_overflow(*total, amount, total) ||
           reader_refuse(reader, "the amounts are too large to add up");
}

static size_t count_ids(const struct row_ids *ids)
{
    return ids->dense_count + ids->rest.count;
}

static int64_t id_at(const struct row_ids *ids, size_t place)
{
    return place < ids->dense_count ? (int64_t)place + 1
                                    : ids->rest.items[place - ids->dense_count];
}

void reader_point_at(struct database_reader *reader, enum database_table table, uint32_t place)
{
    reader->table = table;
    reader->id = id_at(&reader->ids[table], place);
}

static int compare_ids(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static uint32_t place_of(const struct row_ids *ids, int64_t id)
{
    if (id >= 1 && id <= ids->dense_count)
        return (uint32_t)(id - 1);
    const int64_t *found =
        ids->rest.count > 0 ? bsearch(&id, ids->rest.items, ids->rest.count, sizeof id, compare_ids)
                            : NULL;
    return found ? ids->dense_count + (uint32_t)(found - ids->rest.items) : NO_INDEX;
}

static bool remember_id(struct database_reader *reader)
{
    struct row_ids *ids = &reader->ids[reader->table];
    size_t count = count_ids(ids);
    if (count > 0 && reader->id <= id_at(ids, count - 1))
        return reader_refuse(reader, "the id is used twice, or is out of order");
    if (count == NO_INDEX - 1)
        return fail(reader->error, T2P_ERROR_LIMIT, "table %s has more than %zu rows",
                    database_table_names[reader->table], count);
    if (ids->rest.count > 0 || reader->id != (int64_t)count + 1)
        return array_append(&ids->rest, reader->id);
    ids->dense_count++;
    return true;
}

static bool read_text(struct database_reader *reader, const struct field *field,
                      sqlite3_value *stored, struct field_value *value)
{
    const uint8_t *text = sqlite3_value_text(stored);
    if (!text)
        return false;
    size_t size = (size_t)sqlite3_value_bytes(stored);
    value->text = (const char *)text;
    return (strlen(value->text) == size && !u8_check(text, size)) ||
           reader_refuse(reader, "%s is not UTF-8, or holds a NUL", field->column);
}

static bool read_integer(struct database_reader *reader, const struct field *field,
                         struct field_value *value)
{
    if (field->type == FIELD_ID) {
        value->small = place_of(&reader->ids[field->target], value->integer);
        return value->small != NO_INDEX ||
               reader_refuse(reader, "%s is %" PRId64 ", which is the id of no %srow of %s",
                             field->column, value->integer,
                             field->target == reader->table ? "earlier " : "",
                             database_table_names[field->target]);
    }
    int64_t most = field->type == FIELD_FLAG      ? 1
                   : field->type == FIELD_32_BITS ? UINT32_MAX
                                                  : INT64_MAX;
    value->small = (uint32_t)value->integer;
    return field->type == FIELD_INTEGER || (value->integer >= 0 && value->integer <= most) ||
           reader_refuse(reader, "%s is %" PRId64 ", but must be from 0 to %" PRId64, field->column,
                         value->integer, most);
}

static bool read_value(struct database_reader *reader, const struct field *field,
                       sqlite3_value *stored, struct field_value *value)
{
    int type = sqlite3_value_type(stored);
    *value = (struct field_value){.small = NO_INDEX, .is_null = type == SQLITE_NULL};
    if (value->is_null && field->may_be_null)
        return true;
    if (field->type == FIELD_TEXT)
        return type == SQLITE_TEXT ? read_text(reader, field, stored, value)
                                   : reader_refuse(reader, "%s is not text", field->column);
    value->integer = sqlite3_value_int64(stored);
    return type == SQLITE_INTEGER ? read_integer(reader, field, value)
                                  : reader_refuse(reader, "%s is not an integer", field->column);
}

static bool read_row(struct database_reader *reader, const struct table_reading *reading,
                     sqlite3_stmt *statement, void *context)
{
    sqlite3_value *id = sqlite3_column_value(statement, 0);
    reader->id = sqlite3_value_int64(id);
    if (sqlite3_value_type(id) != SQLITE_INTEGER)
        return reader_refuse(reader, "id is not an integer");
    struct field_value row[COUNT_OF(reading->fields)];
    for (int i = 0; reading->fields[i].type != FIELD_END; i++) {
        if (!read_value(reader, &reading->fields[i], sqlite3_column_value(statement, i + 1),
                        &row[i]))
            return false;
    }
    /* The id counts only now, so that a row cannot be its own parent. */
    return (reading->order || remember_id(reader)) && reading->take_row(context, row);
}

/* Frees the SQL. */
static sqlite3_stmt *prepare(struct database_reader *reader, struct buffer *sql)
{
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(reader->connection, buffer_text(sql), -1, &statement, NULL) != SQLITE_OK)
        read_failed(reader);
    buffer_free(sql);
    return statement;
}

/* Ends a statement that was stepped for as long as it gave rows. */
static bool finish(struct database_reader *reader, sqlite3_stmt *statement)
{
    return statement && (sqlite3_finalize(statement) == SQLITE_OK || read_failed(reader));
}

/* A view, a virtual table or a generated column would run the file's own SQL. */
static bool check_plain_table(struct database_reader *reader, const char *name)
{
    struct buffer sql = {0};
    buffer_printf(&sql,
                  "SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0 "
                  "AND name = '%s' COLLATE NOCASE",
                  name);
    sqlite3_stmt *statement = prepare(reader, &sql);
    bool is_table = statement && sqlite3_step(statement) == SQLITE_ROW;
    if (!finish(reader, statement))
        return false;
    if (!is_table)
        return fail(reader->error, T2P_ERROR_BAD_INPUT,
                    "%s is missing from the database, or is not a plain table" REMEDY, name);

    buffer_printf(&sql, "PRAGMA table_xinfo(%s)", name);
    statement = prepare(reader, &sql);
    bool is_plain = true;
    while (statement && is_plain && sqlite3_step(statement) == SQLITE_ROW)
        is_plain = sqlite3_column_int(statement, XINFO_HIDDEN) == 0;
    return finish(reader, statement) &&
           (is_plain || fail(reader->error, T2P_ERROR_BAD_INPUT,
                             "table %s has a generated column" REMEDY, name));
}

bool reader_open_cursor(struct database_reader *reader, const struct table_reading *reading,
                        struct table_cursor *cursor)
{
    *cursor = (struct table_cursor){.reading = reading};
    const char *name = database_table_names[reading->table];
    if (reading->is_new_in_2 && reader->version == 1)
        return true;
    if (!check_plain_table(reader, name))
        return false;
    struct buffer sql = {0};
    buffer_printf(&sql, "SELECT %s.id", name);
    for (const struct field *field = reading->fields; field->type != FIELD_END; field++) {
        if (field->in_version_1 && reader->version == 1)
            buffer_printf(&sql, ", %s", field->in_version_1);
        else
            buffer_printf(&sql, ", %s.%s", name, field->column);
    }
    buffer_printf(&sql, " FROM %s NOT INDEXED ORDER BY %s", name,
                  reading->order ? reading->order : "id");
    cursor->statement = prepare(reader, &sql);
    cursor->has_row = cursor->statement && sqlite3_step(cursor->statement) == SQLITE_ROW;
    return cursor->statement != NULL;
}

bool reader_close_cursor(struct database_reader *reader, struct table_cursor *cursor)
{
    return !cursor->statement || finish(reader, cursor->statement);
}

bool reader_read_up_to(struct database_reader *reader, struct table_cursor *cursor, int64_t most,
                       void *context)
{
    for (; cursor->has_row &&
           (most == INT64_MAX || sqlite3_column_int64(cursor->statement, 1) <= most);
         cursor->has_row = sqlite3_step(cursor->statement) == SQLITE_ROW) {
        reader->table = cursor->reading->table;
        if (!read_row(reader, cursor->reading, cursor->statement, context))
            return false;
    }
    return true;
}

bool reader_read_table(struct database_reader *reader, const struct table_reading *reading,
                       void *context)
{
    struct table_cursor cursor;
    bool ok = reader_open_cursor(reader, reading, &cursor) &&
              reader_read_up_to(reader, &cursor, INT64_MAX, context);
    return reader_close_cursor(reader, &cursor) && ok;
}
