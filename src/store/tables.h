/* Ties each table's columns to the members of its row struct. Private to store/. */
#ifndef STORE_TABLES_H
#define STORE_TABLES_H

#include "store/store.h"

enum column_type {
    COLUMN_NONE, /* ends the list */
    COLUMN_BOOL,
    COLUMN_32_BITS,
    COLUMN_64_BITS,
    COLUMN_TEXT,
    COLUMN_BYTES,
};

struct column {
    enum column_type type;
    size_t offset;
};

struct table_layout {
    const char *name;
    size_t row_size;
    struct column columns[14];
    const char *key_order; /* how the rows of one key are sorted; NULL if it has no key */
};

extern const struct table_layout table_layouts[STORE_TABLE_COUNT];

#endif
