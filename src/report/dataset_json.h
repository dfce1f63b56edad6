/* What the page lists of a dataset before it unpacks its stacks: titles, values and totals. */
#ifndef REPORT_DATASET_JSON_H
#define REPORT_DATASET_JSON_H

#include "output/json.h"
#include "report/dataset.h"

/* Writes a Dataset of page/data.js. */
void dataset_write_json(const struct dataset *dataset, struct json *json);

#endif
