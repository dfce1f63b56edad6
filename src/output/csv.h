/* Fields of comma-separated values, quoted as RFC 4180 asks. */
#ifndef OUTPUT_CSV_H
#define OUTPUT_CSV_H

#include "base/buffer.h"

/* Appends valid UTF-8 as one field. Text that a spreadsheet would run as a formula gets an
 * apostrophe before it. */
void csv_append_text(struct buffer *out, const char *text);

#endif
