/* Names that fit in a box of a flame graph. */
#ifndef REPORT_LABELS_H
#define REPORT_LABELS_H

#include "base/buffer.h"

/* Appends a C++ or Rust name without its return type, template arguments and parameters, and any
 * other name as a table shows it. Returns where the part after its scope or package begins. */
size_t label_append_function(struct buffer *out, const char *name);

/* A command line without the folder of its program. */
const char *label_of_process(const char *name);

#endif
