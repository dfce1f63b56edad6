/* SQLite parses `text REGEXP pattern`, but leaves its meaning to the program. */
#ifndef DATABASE_REGEXP_H
#define DATABASE_REGEXP_H

#include "database/database.h"

bool regexp_define(struct database *database);

#endif
