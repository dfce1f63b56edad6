#include "symbols/frame_table.h"

#include "base/text.h"

void frame_table_free(struct frame_table *table)
{
    free(table->mappings.items);
    free(table->frames.items);
    free(table->classes.items);
    free(table->fields.items);
    table_free(&table->outline_lines);
    table_free(&table->outline_frames);
    string_pool_free(&table->strings);
    arena_free(&table->lines);
    *table = (struct frame_table){0};
}

/* llvm-symbolizer says "??" for what it does not know, and Perfetto passes that on. */
static bool is_known(const char *text)
{
    return text[0] != '\0' && strcmp(text, "??") != 0;
}

bool frame_table_set_lines(struct frame_table *table, size_t frame, const struct source_line *lines,
                           size_t count)
{
    bool says_something = false;
    for (size_t i = 0; i < count; i++)
        says_something |= is_known(lines[i].function) || is_known(lines[i].file);
    if (!says_something)
        return true;

    struct named_frame *named = &table->frames.items[frame];
    const char *old_name =
        named->line_count > 0 ? named->lines[named->line_count - 1].function : named->row.name;
    struct source_line *copies = arena_allocate(&table->lines, count * sizeof *copies);
    if (!copies)
        return false;
    for (size_t i = 0; i < count; i++) {
        const char *function = is_known(lines[i].function) ? lines[i].function : old_name;
        bool has_file = is_known(lines[i].file);
        copies[i] = (struct source_line){
            .function = text_copy(&table->strings, span_of_text(function)),
            .file = has_file ? text_copy(&table->strings, span_of_text(lines[i].file)) : "",
            .line = has_file ? lines[i].line : 0,
        };
        if (!copies[i].function || !copies[i].file)
            return false;
    }
    named->lines = copies;
    named->line_count = (uint32_t)count;
    return true;
}
