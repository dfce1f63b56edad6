/* The HTML file around a report's data. */
#ifndef REPORT_DOCUMENT_H
#define REPORT_DOCUMENT_H

#include "output/blocks.h"

/* Set the first two members and zero the rest. */
struct document {
    const struct sink *sink;
    struct workers *workers;
    struct block_writer writer;
};

/* The markup, the styles and the script. */
bool document_begin(struct document *document, struct error *error);

/* Writes an element that holds the JSON, gzipped and in base64, so that no byte of a trace is
 * ever parsed as markup. Fails if building the JSON ran out of memory. */
bool document_add_data(struct document *document, const char *id, const struct buffer *json,
                       struct error *error);

bool document_end(struct document *document, struct error *error);
void document_free(struct document *document);

#endif
