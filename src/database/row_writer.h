/* What the functions that fill the tables share. Each gives the columns in the order of schema.sql.
 */
#ifndef DATABASE_ROW_WRITER_H
#define DATABASE_ROW_WRITER_H

#include "database/callsite_tree.h"
#include "database/database.h"

struct row_writer {
    struct database *database;
    const struct filtered_rows *filtered;
    const struct trace *trace;
    struct callsite_tree tree;

    struct error *error;
};

#define ADD_ROW(writer, ...)                                           \
    database_add_row((writer)->database, (struct cell[]){__VA_ARGS__}, \
                     COUNT_OF(((struct cell[]){__VA_ARGS__})), (writer)->error)

/* SQLite gives the row the next id, which is faster than being told one. */
#define NEXT_ID ((struct cell){.is_null = true})

static inline struct cell text(const char *value)
{
    return (struct cell){.text = value};
}

static inline struct cell integer(int64_t value)
{
    return (struct cell){.integer = value};
}

static inline struct cell integer_if(bool is_present, int64_t value)
{
    return (struct cell){.integer = value, .is_null = !is_present};
}

/* SQLite has no unsigned integers, so the upper half of the addresses is negative. */
static inline struct cell address(uint64_t value)
{
    return integer((int64_t)value);
}

static inline struct cell id(size_t index)
{
    return integer_if(index != NO_INDEX, (int64_t)index + 1);
}

#endif
