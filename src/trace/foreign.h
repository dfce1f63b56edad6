/* Names the kinds of file that users bring and that are not read, with what to use for each. A
 * description follows a subject such as "the input". */
#ifndef TRACE_FOREIGN_H
#define TRACE_FOREIGN_H

#include "base/span.h"

/* NULL unless the first bytes prove what the file is. */
const char *foreign_by_magic(struct span head);

/* NULL unless the text, which starts at its first word, is of a known kind. */
const char *foreign_text(struct span text);

#endif
