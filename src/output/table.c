#include "output/table.h"

#include <uniwidth.h>

#include "base/text.h"

enum {
    COLUMN_GAP = 2,
    /* A wider cell shifts the rest of its own row, so that it cannot pad all the others. */
    MAX_COLUMN_WIDTH = 200
};

void text_table_add_column(struct text_table *table, const char *heading, enum alignment alignment)
{
    if (!array_append(&table->columns, (struct text_column){.alignment = alignment}))
        table->text.failed = true;
    text_table_add(table, heading);
}

void text_table_add(struct text_table *table, const char *text)
{
    size_t start = table->text.size;
    text_append_escaped(&table->text, text);
    if (table->text.failed)
        return;
    struct text_cell cell = {.end = table->text.size};
    if (cell.end > start)
        cell.width = (size_t)u8_width(table->text.data + start, cell.end - start, "UTF-8");
    struct text_column *column = &table->columns.items[table->cells.count % table->columns.count];
    if (cell.width > column->width && cell.width <= MAX_COLUMN_WIDTH)
        column->width = cell.width;
    if (!array_append(&table->cells, cell))
        table->text.failed = true;
}

void text_table_printf(struct text_table *table, const char *format, ...)
{
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    text_table_add(table, buffer_text(&text));
    table->text.failed |= text.failed;
    buffer_free(&text);
}

static void append_spaces(struct buffer *out, size_t count)
{
    uint8_t *room = buffer_room(out, count);
    if (room) {
        memset(room, ' ', count);
        out->size += count;
    }
}

static void append_row(const struct text_table *table, size_t first_cell, struct buffer *out)
{
    size_t owed_spaces = table->indent;
    for (size_t i = 0; i < table->columns.count && first_cell + i < table->cells.count; i++) {
        const struct text_column *column = &table->columns.items[i];
        const struct text_cell *cell = &table->cells.items[first_cell + i];
        size_t start = first_cell + i == 0 ? 0 : cell[-1].end;
        size_t padding = column->width > cell->width ? column->width - cell->width : 0;
        if (column->alignment == ALIGN_RIGHT)
            owed_spaces += padding;
        if (cell->end > start) {
            append_spaces(out, owed_spaces);
            buffer_append(out, table->text.data + start, cell->end - start);
            owed_spaces = 0;
        }
        owed_spaces += COLUMN_GAP + (column->alignment == ALIGN_LEFT ? padding : 0);
    }
    buffer_append_text(out, "\n");
}

void text_table_flush(struct text_table *table, struct buffer *out)
{
    size_t columns = table->columns.count;
    out->failed |= table->text.failed;
    if (columns > 0 && !table->text.failed) {
        bool has_headings = table->cells.items[columns - 1].end > 0;
        for (size_t cell = has_headings ? 0 : columns; cell < table->cells.count; cell += columns)
            append_row(table, cell, out);
    }
    table->cells.count = table->text.size = 0;
    for (size_t i = 0; i < columns; i++)
        text_table_add(table, "");
}

void text_table_finish(struct text_table *table, struct buffer *out)
{
    text_table_flush(table, out);
    free(table->columns.items);
    free(table->cells.items);
    buffer_free(&table->text);
    *table = (struct text_table){0};
}
