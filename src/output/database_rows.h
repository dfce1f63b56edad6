/* Fills the tables of the database that users see. */
#ifndef OUTPUT_DATABASE_ROWS_H
#define OUTPUT_DATABASE_ROWS_H

#include "profile/excerpt.h"
#include "store/database.h"

/* `tables` is a set. The others stay empty. */
bool database_rows_write(struct database *database, const struct excerpt *excerpt, uint32_t tables,
                         struct error *error);

#endif
