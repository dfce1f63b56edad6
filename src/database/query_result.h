/* Prints a query's rows as they come. */
#ifndef DATABASE_QUERY_RESULT_H
#define DATABASE_QUERY_RESULT_H

#include "database/query.h"
#include "output/sink.h"

enum result_format {
    RESULT_TABLE,
    RESULT_CSV,
    RESULT_CSV_FOR_TERMINAL, /* with control characters escaped */
    RESULT_JSON,
};

/* Refuses columns that the format cannot tell apart. */
bool query_result_check(const struct query *query, enum result_format format, struct error *error);

/* Runs the query. */
bool query_result_write(struct query *query, enum result_format format, const struct sink *sink,
                        struct error *error);

#endif
