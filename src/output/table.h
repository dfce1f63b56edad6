/* Text in aligned columns, for a terminal. Cells are escaped, and measured by the columns that
 * they take on the screen. Add the columns, then the cells row by row. */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include "base/array.h"
#include "base/buffer.h"

enum alignment {
    ALIGN_LEFT,
    ALIGN_RIGHT
};

struct text_column {
    enum alignment alignment; /* may change until the table is finished */
    size_t width;
};

struct text_cell {
    size_t end; /* in the table's text */
    size_t width;
};

/* Zeroed, it is empty. A failed allocation shows in the buffer that it is finished into. */
struct text_table {
    size_t indent; /* spaces before each line */
    ARRAY(struct text_column) columns;
    ARRAY(struct text_cell) cells; /* the headings come first */
    struct buffer text;
};

/* If all the headings are "", their line is left out. */
void text_table_add_column(struct text_table *table, const char *heading, enum alignment alignment);

void text_table_add(struct text_table *table, const char *text);
void text_table_printf(struct text_table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Appends the lines so far, and forgets them. Later rows can still widen a column. */
void text_table_flush(struct text_table *table, struct buffer *out);

/* Appends the lines, none of which ends in padding, and frees the table. */
void text_table_finish(struct text_table *table, struct buffer *out);

#endif
