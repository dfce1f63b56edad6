/* A sparse table of values, by row and step. */
#ifndef REPORT_SPARSE_TABLE_H
#define REPORT_SPARSE_TABLE_H

#include "output/json.h"
#include "report/dataset.h"

/* As the page numbers them. The site and the thread may be NO_INDEX. */
struct sparse_row {
    uint32_t node, site, thread;
};

struct sparse_table {
    const struct dataset *dataset;
    struct table rows;
    index_array row_of_stack; /* by the stack tree's stacks */
    /* By step, its cells. Samples come step by step, so the table in use stays in the cache. */
    ARRAY(struct table) steps;
};

/* Like every function here, false if memory runs out. Free the table even then. */
bool sparse_table_init(struct sparse_table *table, const struct dataset *dataset);
void sparse_table_free(struct sparse_table *table);

/* Gives the next of the tree's stacks its row. */
bool sparse_table_place_stack(struct sparse_table *table, struct sparse_row row);

bool sparse_table_add(struct sparse_table *table, uint32_t step, const sample_array *samples,
                      const uint32_t *stack_of_sample);

/* Writes a SparseTable of page/data.js. */
bool sparse_table_write(const struct sparse_table *table, struct json *json, const char *key);

#endif
