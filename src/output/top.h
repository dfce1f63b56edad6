/* What top found, as tables and as JSON. */
#ifndef OUTPUT_TOP_H
#define OUTPUT_TOP_H

#include "analysis/top.h"
#include "output/json.h"
#include "output/text_page.h"

void top_write_text(const struct top *top, struct text_page *page);

/* Writes members of an object that the caller has begun. */
void top_write_json(const struct top *top, struct json *json);

#endif
