/* What the store must know of each table's row struct. Private to store/. */
#ifndef STORE_TABLES_H
#define STORE_TABLES_H

#include "store/store.h"

/* Where a member is in its row. Zeroed, the row has no such member. */
struct member {
    bool exists;
    uint8_t offset;
};

struct table_layout {
    size_t row_size;
    struct member texts[4]; /* every const char *; a spooled table has none */
    struct member bytes;    /* its struct span */

    bool is_spooled;     /* its rows may be too many for memory */
    struct member key;   /* a uint32_t, in a spooled table; without one, every row has key 0 */
    struct member order; /* an int64_t by which the rows of one key are read */
};

extern const struct table_layout table_layouts[STORE_TABLE_COUNT];

#endif
