/* An answer as text for a terminal: lines and tables. */
#ifndef OUTPUT_TEXT_PAGE_H
#define OUTPUT_TEXT_PAGE_H

#include "output/table.h"

/* Zeroed, it is empty. A failed allocation shows in `out`. */
struct text_page {
    struct buffer out;
    bool shows_unnamed_frames; /* that symbol files could name */
    bool shows_classes;        /* of a Java heap whose graph can say who holds them */
};

/* Appends a line, escaped. */
void text_page_line(struct text_page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same for text that was put together in a buffer, which it frees. */
void text_page_take_line(struct text_page *page, struct buffer *line);

/* Leaves an empty line, unless nothing came before. */
void text_page_break(struct text_page *page);

#endif
