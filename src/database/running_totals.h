/* Gives each of a heap's changes the totals that it leads to, and the last dump that has them. So
 * SQL finds the samples of any dump with a plain join, and need not add up all that came before. */
#ifndef DATABASE_RUNNING_TOTALS_H
#define DATABASE_RUNNING_TOTALS_H

#include "database/filtered_rows.h"

struct running_total {
    uint32_t last_dump;
    int64_t values[VALUE_IDLE_BYTES]; /* idle bytes do not run on */
};

typedef bool running_total_fn(void *context, uint32_t dump, const struct sample *change,
                              const struct running_total *total);

/* Like filtered_rows_visit_heap_changes. */
bool running_totals_visit(const struct filtered_rows *filtered, running_total_fn *visit,
                          void *context, struct error *error);

#endif
