/* What info found, as tables and as JSON. */
#ifndef OUTPUT_INVENTORY_H
#define OUTPUT_INVENTORY_H

#include "analysis/inventory.h"
#include "output/json.h"
#include "output/text_page.h"

void inventory_write_text(const struct inventory *inventory, struct text_page *page);

/* Writes members of an object that the caller has begun. */
void inventory_write_json(const struct inventory *inventory, struct json *json);

#endif
