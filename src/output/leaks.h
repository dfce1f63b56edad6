/* What leaks found, as tables and as JSON. */
#ifndef OUTPUT_LEAKS_H
#define OUTPUT_LEAKS_H

#include "analysis/leak_search.h"
#include "output/json.h"
#include "output/text_page.h"

void leaks_write_text(const struct leak_search *search, struct text_page *page);

/* Writes members of an object that the caller has begun. */
void leaks_write_json(const struct leak_search *search, struct json *json);

#endif
