/* What the first bytes of an SQLite file tell, before SQLite is let near it. */
#ifndef DATABASE_HEADER_H
#define DATABASE_HEADER_H

#include "base/error.h"

/* Whether it starts as any SQLite database does. False for a pipe. The file offset stays. */
bool database_header_is_present(int descriptor);

/* Refuses any other file, another program's database, a later version and a file that was cut. */
bool database_header_check(const char *path, uint32_t *version, struct error *error);

#endif
