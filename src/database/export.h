/* Fills the tables of the database that users see. */
#ifndef DATABASE_EXPORT_H
#define DATABASE_EXPORT_H

#include "database/database.h"
#include "database/filtered_rows.h"

/* `tables` is a set. The others stay empty. */
bool database_rows_write(struct database *database, const struct filtered_rows *filtered,
                         uint32_t tables, struct error *error);

#endif
