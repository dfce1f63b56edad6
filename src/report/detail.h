/* The stacks and sites of one dataset, at every step. The dataset is read twice: first to see what
 * is worth keeping, and then to add up its samples under what is kept. */
#ifndef REPORT_DETAIL_H
#define REPORT_DETAIL_H

#include "report/dataset.h"
#include "report/names.h"

/* Writes a Detail of page/data.js. `budget` is as for folding_plan, and is replaced by what was
 * spent. */
bool detail_write(const struct dataset *dataset, struct names *names, size_t *budget,
                  struct json *json, struct error *error);

#endif
