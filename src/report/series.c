#include "report/series.h"

struct cell {
    struct cell_key {
        uint32_t step;
        uint32_t row;
    } key;
    int64_t values[VALUE_COUNT];
};

void series_init(struct series *series)
{
    *series =
        (struct series){.rows = TABLE_OF_KEYS(struct series_row), .cells = TABLE_OF(struct cell)};
}

void series_free(struct series *series)
{
    table_free(&series->rows);
    table_free(&series->cells);
    free(series->row_of_stack.items);
}

bool series_place_stack(struct series *series, struct series_row row)
{
    uint32_t index;
    return table_intern_index(&series->rows, &row, &index, NULL) &&
           array_append(&series->row_of_stack, index);
}

bool series_add(struct series *series, uint32_t stack, uint32_t step, const struct sample *sample)
{
    static const int64_t zeros[VALUE_COUNT];
    if (memcmp(sample->values, zeros, sizeof zeros) == 0)
        return true;
    struct cell_key key = {step, series->row_of_stack.items[stack]};
    struct cell *cell = table_intern(&series->cells, &key, NULL);
    for (enum value value = 0; cell && value < VALUE_COUNT; value++)
        cell->values[value] += sample->values[value];
    return cell != NULL;
}

static bool write_rows(const struct table *table, struct names *names, struct json *json)
{
    const struct series_row *rows = (const void *)table->records;
    bool ok = true;
    json_begin_array(json, "node");
    for (size_t i = 0; i < table->count; i++)
        json_integer(json, NULL, rows[i].node);
    json_end_array(json);
    json_begin_array(json, "site");
    for (size_t i = 0; ok && i < table->count; i++)
        ok = names_mention(&names->shown_sites, rows[i].site, json, NULL);
    json_end_array(json);
    json_begin_array(json, "thread");
    for (size_t i = 0; ok && i < table->count; i++)
        ok = names_mention(&names->shown_threads, rows[i].thread, json, NULL);
    json_end_array(json);
    return ok;
}

static int compare_cells(const void *a, const void *b)
{
    const struct cell_key *left = a, *right = b;
    return left->step != right->step ? COMPARE(left->step, right->step)
                                     : COMPARE(left->row, right->row);
}

static void write_cells(const struct cell *cells, size_t count, const struct source *source,
                        struct json *json)
{
    json_begin_array(json, "cellCounts");
    for (size_t step = 0, end = 0; step < source->step_count; step++) {
        size_t start = end;
        while (end < count && cells[end].key.step == step)
            end++;
        json_integer(json, NULL, (int64_t)(end - start));
    }
    json_end_array(json);
    json_begin_array(json, "rowGaps");
    for (size_t i = 0; i < count; i++) {
        bool follows = i > 0 && cells[i - 1].key.step == cells[i].key.step;
        json_integer(json, NULL, cells[i].key.row - (follows ? cells[i - 1].key.row : 0));
    }
    json_end_array(json);
    json_begin_array(json, "cells");
    for (size_t type = 0; type < source->types.count; type++) {
        json_begin_array(json, NULL);
        for (size_t i = 0; i < count; i++)
            json_integer(json, NULL, cells[i].values[source->types.items[type].value]);
        json_end_array(json);
    }
    json_end_array(json);
}

bool series_write(struct series *series, const struct source *source, struct names *names,
                  struct json *json, const char *key)
{
    struct cell *cells = (void *)series->cells.records;
    if (series->cells.count > 1)
        qsort(cells, series->cells.count, sizeof *cells, compare_cells);
    json_begin_object(json, key);
    bool ok = write_rows(&series->rows, names, json);
    write_cells(cells, series->cells.count, source, json);
    json_end_object(json);
    return ok;
}
