/* The answer of why, as text and as JSON. */
#ifndef OUTPUT_WHY_H
#define OUTPUT_WHY_H

#include "analysis/why.h"
#include "output/json.h"
#include "output/text_page.h"

void why_write_text(const struct why *why, struct text_page *page);
void why_write_json(const struct why *why, struct json *json);

#endif
