#include "report/sparse_table.h"

#include "report/names.h"

struct cell {
    uint64_t key;     /* its row */
    int64_t values[]; /* by the dataset's types */
};

bool sparse_table_init(struct sparse_table *table, const struct dataset *dataset)
{
    *table = (struct sparse_table){.dataset = dataset, .rows = TABLE_OF_KEYS(struct sparse_row)};
    struct table cells = TABLE_OF(struct cell);
    cells.record_size += dataset->types.count * sizeof(int64_t);
    while (table->steps.count < dataset->step_count) {
        if (!array_append(&table->steps, cells))
            return false;
    }
    return true;
}

void sparse_table_free(struct sparse_table *table)
{
    table_free(&table->rows);
    free(table->row_of_stack.items);
    for (size_t i = 0; i < table->steps.count; i++)
        table_free(&table->steps.items[i]);
    free(table->steps.items);
}

bool sparse_table_place_stack(struct sparse_table *table, struct sparse_row row)
{
    uint32_t index;
    return table_intern_index(&table->rows, &row, &index, NULL) &&
           array_append(&table->row_of_stack, index);
}

bool sparse_table_add(struct sparse_table *table, uint32_t step, const sample_array *samples,
                      const uint32_t *stack_of_sample)
{
    static const int64_t zeros[VALUE_COUNT];
    const struct sample_types *types = &table->dataset->types;
    for (size_t i = 0; i < samples->count; i++) {
        const int64_t *values = samples->items[i].values;
        if (memcmp(values, zeros, sizeof zeros) == 0)
            continue;
        uint64_t row = table->row_of_stack.items[stack_of_sample[i]];
        struct cell *cell = table_intern(&table->steps.items[step], &row, NULL);
        if (!cell)
            return false;
        for (size_t type = 0; type < types->count; type++)
            cell->values[type] += values[types->items[type].value];
    }
    return true;
}

static void write_rows(const struct table *table, struct json *json)
{
    const struct sparse_row *rows = (const void *)table->records;
    json_begin_array(json, "node");
    for (size_t i = 0; i < table->count; i++)
        json_integer(json, NULL, rows[i].node);
    json_end_array(json);
    json_begin_array(json, "site");
    for (size_t i = 0; i < table->count; i++)
        json_integer(json, NULL, page_number(rows[i].site));
    json_end_array(json);
    json_begin_array(json, "thread");
    for (size_t i = 0; i < table->count; i++)
        json_integer(json, NULL, page_number(rows[i].thread));
    json_end_array(json);
}

typedef ARRAY(const struct cell *) cell_array;

/* Lists the cells step by step, and in a step by row. A bit for each row puts them in order. */
static bool list_cells(const struct sparse_table *table, cell_array *listed)
{
    size_t word_count = table->rows.count / 64 + 1;
    uint64_t *has_cell = allocate_zeroed(word_count, sizeof *has_cell);
    uint32_t *cell_of_row = allocate_zeroed(table->rows.count, sizeof *cell_of_row);
    bool ok = has_cell && cell_of_row;
    for (size_t step = 0; ok && step < table->steps.count; step++) {
        const struct table *cells = &table->steps.items[step];
        for (uint32_t i = 0; i < cells->count; i++) {
            uint64_t row = ((const struct cell *)table_at(cells, i))->key;
            has_cell[row / 64] |= UINT64_C(1) << row % 64;
            cell_of_row[row] = i;
        }
        for (size_t word = 0; word < word_count && cells->count > 0; word++) {
            for (; ok && has_cell[word] != 0; has_cell[word] &= has_cell[word] - 1) {
                size_t row = word * 64 + (size_t)__builtin_ctzll(has_cell[word]);
                ok = array_append(listed, table_at(cells, cell_of_row[row]));
            }
        }
    }
    free(has_cell);
    free(cell_of_row);
    return ok;
}

static void write_cells(const struct sparse_table *table, const cell_array *cells,
                        struct json *json)
{
    json_begin_array(json, "cellCounts");
    for (size_t step = 0; step < table->steps.count; step++)
        json_integer(json, NULL, (int64_t)table->steps.items[step].count);
    json_end_array(json);
    json_begin_array(json, "rowGaps");
    for (size_t step = 0, i = 0; step < table->steps.count; step++) {
        size_t end = i + table->steps.items[step].count;
        for (uint64_t row = 0; i < end && i < cells->count; row = cells->items[i++]->key)
            json_integer(json, NULL, (int64_t)(cells->items[i]->key - row));
    }
    json_end_array(json);
    json_begin_array(json, "cells");
    for (size_t type = 0; type < table->dataset->types.count; type++) {
        json_begin_array(json, NULL);
        for (size_t i = 0; i < cells->count; i++)
            json_integer(json, NULL, cells->items[i]->values[type]);
        json_end_array(json);
    }
    json_end_array(json);
}

bool sparse_table_write(const struct sparse_table *table, struct json *json, const char *key)
{
    cell_array cells = {0};
    bool ok = list_cells(table, &cells);
    json_begin_object(json, key);
    write_rows(&table->rows, json);
    write_cells(table, &cells, json);
    json_end_object(json);
    free(cells.items);
    return ok;
}
