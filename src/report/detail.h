/* The stacks and sites of one source, at every step. The source is read twice: first to see what
 * is worth keeping, and then to add up its samples under what is kept. */
#ifndef REPORT_DETAIL_H
#define REPORT_DETAIL_H

#include "report/names.h"
#include "report/source.h"

/* Writes a Detail of page/data.js. `kept_sites` and `budget` are as for folding_plan, and the
 * budget is replaced by what was spent. */
bool detail_write(const struct source *source, struct names *names, const struct table *kept_sites,
                  size_t *budget, struct json *json, struct error *error);

#endif
