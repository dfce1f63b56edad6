/* The HTML file around a report's data. */
#ifndef REPORT_DOCUMENT_H
#define REPORT_DOCUMENT_H

#include "output/sink.h"

/* The markup, the styles and the script. */
bool document_begin(const struct sink *sink, struct error *error);

/* Writes an element that holds the JSON, deflated and in base64, so that no byte of a trace is
 * ever parsed as markup. Fails if building the JSON ran out of memory. */
bool document_add_data(const struct sink *sink, const char *id, const struct buffer *json,
                       struct error *error);

bool document_end(const struct sink *sink, struct error *error);

#endif
