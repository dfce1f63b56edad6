/* A sparse table of values, by row and step. */
#ifndef REPORT_SPARSE_TABLE_H
#define REPORT_SPARSE_TABLE_H

#include "output/json.h"
#include "report/dataset.h"

/* As the page numbers them. The site and the thread may be NO_INDEX. */
struct sparse_row {
    uint32_t node, site, thread;
};

/* Each cell is its row, and then a value for each of the dataset's types. */
typedef ARRAY(int64_t) cell_array;

struct sparse_table {
    const struct dataset *dataset;
    struct table rows;
    uint32_t *row_of_stack; /* by the stack tree's stacks */
    cell_array *steps;
    /* By row. Samples come nearly in order of time, so one of another step starts a new cell, and
     * the few cells that repeat are added up at the end. */
    struct latest_cell {
        uint32_t next_step; /* its step plus 1, or 0 */
        uint32_t at;
    } * latest;
};

/* `rows` has one for each of the tree's stacks. Like every function here, false if memory runs out.
 * Free the table even then. */
bool sparse_table_init(struct sparse_table *table, const struct dataset *dataset,
                       const struct sparse_row *rows, size_t stack_count);
void sparse_table_free(struct sparse_table *table);

bool sparse_table_add(struct sparse_table *table, uint32_t step, const sample_array *samples,
                      const uint32_t *stack_of_sample);

/* Writes a SparseTable of page/data.js. Nothing can be added afterwards. */
bool sparse_table_write(struct sparse_table *table, struct json *json, const char *key);

#endif
