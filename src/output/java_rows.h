/* The parts of top and diff that only a Java heap has: single objects, and holders. */
#ifndef OUTPUT_JAVA_ROWS_H
#define OUTPUT_JAVA_ROWS_H

#include "analysis/java_rows.h"
#include "output/json.h"
#include "output/text_page.h"

void object_rows_write_text(const struct object_rows *rows, struct text_page *page);

/* The members row_count and rows. */
void object_rows_write_json(const struct object_rows *rows, struct json *json);

/* Lists the holders of the first `count` changes, if any has one. */
void holders_write_text(const struct java_growth *growth, const struct change *changes,
                        size_t count, struct text_page *page);

/* The members blamed_bytes and path, for one class. */
void holder_write_json(const struct java_growth *growth, const char *class_name, struct json *json);

#endif
