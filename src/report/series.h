/* A sparse table of values, by row and step. */
#ifndef REPORT_SERIES_H
#define REPORT_SERIES_H

#include "report/names.h"
#include "report/source.h"

struct series_row {
    uint32_t node; /* as the page numbers it */
    uint32_t site; /* NO_INDEX if it is folded */
    uint32_t thread;
};

struct series {
    struct table rows;
    struct table cells;
    index_array row_of_stack; /* by the survey's stacks */
};

void series_init(struct series *series);
void series_free(struct series *series);

/* Gives the next of the survey's stacks its row. Like the others, false if memory runs out. */
bool series_place_stack(struct series *series, struct series_row row);

bool series_add(struct series *series, uint32_t stack, uint32_t step, const struct sample *sample);

/* Writes a Series of page/data.js. Nothing can be added afterwards. */
bool series_write(struct series *series, const struct source *source, struct names *names,
                  struct json *json, const char *key);

#endif
