#include "report/sparse_table.h"

#include "report/names.h"

bool sparse_table_init(struct sparse_table *table, const struct dataset *dataset,
                       const struct sparse_row *rows, size_t stack_count)
{
    *table = (struct sparse_table){
        .dataset = dataset,
        .rows = TABLE_OF_KEYS(struct sparse_row),
        .row_of_stack = allocate_zeroed(stack_count, sizeof *table->row_of_stack),
        .steps = allocate_zeroed(dataset->step_count, sizeof *table->steps),
    };
    if (!table->row_of_stack || !table->steps ||
        !table_intern_all(&table->rows, rows, stack_count, table->row_of_stack))
        return false;
    table->latest = allocate_zeroed(table->rows.count, sizeof *table->latest);
    return table->latest != NULL;
}

void sparse_table_free(struct sparse_table *table)
{
    table_free(&table->rows);
    free(table->row_of_stack);
    for (size_t i = 0; table->steps && i < table->dataset->step_count; i++)
        free(table->steps[i].items);
    free(table->steps);
    free(table->latest);
}

static size_t cell_size(const struct sparse_table *table)
{
    return 1 + table->dataset->types.count;
}

bool sparse_table_add(struct sparse_table *table, uint32_t step, const sample_array *samples,
                      const uint32_t *stack_of_sample)
{
    static const int64_t zeros[VALUE_COUNT];
    const size_t ahead = 16;
    const struct sample_types *types = &table->dataset->types;
    cell_array *cells = &table->steps[step];
    for (size_t i = 0; i < samples->count; i++) {
        if (i + 2 * ahead < samples->count) {
            __builtin_prefetch(&table->row_of_stack[stack_of_sample[i + 2 * ahead]]);
            __builtin_prefetch(&table->latest[table->row_of_stack[stack_of_sample[i + ahead]]]);
        }
        const int64_t *values = samples->items[i].values;
        if (memcmp(values, zeros, sizeof zeros) == 0)
            continue;
        uint32_t row = table->row_of_stack[stack_of_sample[i]];
        struct latest_cell *latest = &table->latest[row];
        bool is_new = latest->next_step != step + 1;
        if (is_new) {
            if (cells->count > UINT32_MAX || !array_reserve(cells, cell_size(table)))
                return false;
            *latest = (struct latest_cell){step + 1, (uint32_t)cells->count};
            cells->items[cells->count] = row;
            cells->count += cell_size(table);
        }
        int64_t *sums = &cells->items[latest->at + 1];
        for (size_t type = 0; type < types->count; type++)
            sums[type] = (is_new ? 0 : sums[type]) + values[types->items[type].value];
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

/* Leaves a step with one cell for each of its rows, in their order. `has_cell` has a clear bit for
 * each row, and is left so. */
static bool sort_step(struct sparse_table *table, cell_array *cells, uint64_t *has_cell,
                      cell_array *sorted)
{
    size_t size = cell_size(table);
    sorted->count = 0;
    if (!array_reserve(sorted, cells->count))
        return false;
    for (size_t at = 0; at < cells->count; at += size) {
        size_t row = (size_t)cells->items[at];
        uint64_t bit = UINT64_C(1) << row % 64;
        if (!(has_cell[row / 64] & bit))
            table->latest[row].at = (uint32_t)at;
        for (size_t i = 1; i < size && table->latest[row].at != at; i++)
            cells->items[table->latest[row].at + i] += cells->items[at + i];
        has_cell[row / 64] |= bit;
    }
    for (size_t word = 0; word <= table->rows.count / 64 && cells->count > 0; word++) {
        for (; has_cell[word] != 0; has_cell[word] &= has_cell[word] - 1) {
            size_t row = word * 64 + (size_t)__builtin_ctzll(has_cell[word]);
            for (size_t i = 0; i < size; i++)
                sorted->items[sorted->count++] = cells->items[table->latest[row].at + i];
        }
    }
    cell_array spare = *cells;
    *cells = *sorted;
    *sorted = spare;
    return true;
}

static bool sort_steps(struct sparse_table *table)
{
    uint64_t *has_cell = allocate_zeroed(table->rows.count / 64 + 1, sizeof *has_cell);
    cell_array spare = {0};
    bool ok = has_cell != NULL;
    for (size_t step = 0; ok && step < table->dataset->step_count; step++)
        ok = sort_step(table, &table->steps[step], has_cell, &spare);
    free(has_cell);
    free(spare.items);
    return ok;
}

/* The first column, that of the rows, is written as the gaps between them. */
static void write_column(const struct sparse_table *table, size_t column, struct json *json,
                         const char *key)
{
    size_t size = cell_size(table);
    json_begin_array(json, key);
    for (size_t step = 0; step < table->dataset->step_count; step++) {
        const int64_t *cells = table->steps[step].items;
        for (size_t at = column; at < table->steps[step].count; at += size)
            json_integer(json, NULL, cells[at] - (column == 0 && at > 0 ? cells[at - size] : 0));
    }
    json_end_array(json);
}

bool sparse_table_write(struct sparse_table *table, struct json *json, const char *key)
{
    bool ok = sort_steps(table);
    json_begin_object(json, key);
    write_rows(&table->rows, json);
    json_begin_array(json, "cellCounts");
    for (size_t step = 0; step < table->dataset->step_count; step++)
        json_integer(json, NULL, (int64_t)(table->steps[step].count / cell_size(table)));
    json_end_array(json);
    write_column(table, 0, json, "rowGaps");
    json_begin_array(json, "cells");
    for (size_t column = 1; column < cell_size(table); column++)
        write_column(table, column, json, NULL);
    json_end_array(json);
    json_end_object(json);
    return ok;
}
