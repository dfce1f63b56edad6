/* SQLite parses `text REGEXP pattern`, but leaves its meaning to the program. */
#ifndef STORE_REGEXP_H
#define STORE_REGEXP_H

#include "store/database.h"

bool regexp_define(struct database *database);

#endif
