/* Reads the rows of an exported database, trusting none of it: users can edit the file. It checks
 * each value alone, and its callers check how values fit together.  */
#ifndef DATABASE_READER_H
#define DATABASE_READER_H

#include "database/database.h"

enum field_type {
    FIELD_END,
    FIELD_TEXT,    /* UTF-8 with no NUL */
    FIELD_INTEGER, /* any 64 bits */
    FIELD_AMOUNT,  /* not negative */
    FIELD_32_BITS, /* not negative */
    FIELD_FLAG,    /* 0 or 1 */
    FIELD_ID,      /* of a row of `target` that was read before */
};

struct field {
    const char *column;
    enum field_type type;
    enum database_table target;
    bool may_be_null;
    const char *in_version_1; /* SQL for the value of a column that version 1 lacks */
};

/* clang-format off */
#define FIELD(name, kind) {.column = (name), .type = FIELD_##kind}
#define OPTIONAL_FIELD(name, kind) {.column = (name), .type = FIELD_##kind, .may_be_null = true}
#define NEW_FIELD(name, kind, sql) {.column = (name), .type = FIELD_##kind, .in_version_1 = (sql)}
#define ID_FIELD(name, table) {(name), FIELD_ID, DATABASE_##table, false, NULL}
#define OPTIONAL_ID_FIELD(name, table) {(name), FIELD_ID, DATABASE_##table, true, NULL}
/* clang-format on */

/* Which member holds it depends on the field's type. */
struct field_value {
    const char *text; /* lasts until the next row */
    int64_t integer;
    uint32_t small; /* 32 bits, a flag, or the place of an id's row from 0; NO_INDEX for NULL */
    bool is_null;
};

/* Takes a row's values, in the order of the fields. */
typedef bool row_fn(void *context, const struct field_value *row);

struct table_reading {
    enum database_table table;
    bool is_new_in_2; /* in a file of version 1, it has no rows */
    row_fn *take_row;
    struct field fields[10];
    const char *order; /* NULL is by id; rows in any other order cannot be referred to */
};

/* The ids of a table's rows, which rise but can have gaps. */
struct row_ids {
    uint32_t dense_count; /* the first ids are 1 to this */
    ARRAY(int64_t) rest;
};

struct database_reader {
    struct sqlite3 *connection;
    struct error *error;
    uint32_t version;
    struct row_ids ids[DATABASE_TABLE_COUNT];
    enum database_table table; /* of the current row */
    int64_t id;
};

/* Refuses all but a whole export of a version that we know. Close it even after a failure. */
bool reader_open(struct database_reader *reader, const char *path, struct error *error);
void reader_close(struct database_reader *reader);

bool reader_read_table(struct database_reader *reader, const struct table_reading *reading,
                       void *context);

/* A table that is read a part at a time. Zeroed, it is closed. */
struct table_cursor {
    const struct table_reading *reading;
    struct sqlite3_stmt *statement;
    bool has_row;
};

/* Close it even after a failure. */
bool reader_open_cursor(struct database_reader *reader, const struct table_reading *reading,
                        struct table_cursor *cursor);
bool reader_close_cursor(struct database_reader *reader, struct table_cursor *cursor);

/* Reads on until a row's first field is above `most`. */
bool reader_read_up_to(struct database_reader *reader, struct table_cursor *cursor, int64_t most,
                       void *context);

/* Makes the row at this place the current one, to refuse it after its table was read. */
void reader_point_at(struct database_reader *reader, enum database_table table, uint32_t place);

/* Says what is wrong with the current row. Always false. */
bool reader_refuse(struct database_reader *reader, const char *format, ...) PRINTF_LIKE(2, 3);

/* Refuses the current row if the total would overflow. */
bool reader_add_up(struct database_reader *reader, int64_t *total, int64_t amount);

#endif
