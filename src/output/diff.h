/* What diff found, as tables and as JSON. */
#ifndef OUTPUT_DIFF_H
#define OUTPUT_DIFF_H

#include "analysis/diff.h"
#include "output/json.h"
#include "output/text_page.h"

void diff_write_text(const struct diff *diff, struct text_page *page);

/* Writes members of an object that the caller has begun. */
void diff_write_json(const struct diff *diff, struct json *json);

#endif
