#include "symbols/java_names.h"

#include "base/text.h"
#include "symbols/java_index.h"

/* Frees the text, and returns the table's copy of it or NULL. */
static const char *keep_text(struct frame_table *table, struct buffer *text)
{
    const char *kept = text->failed ? NULL : text_copy(&table->strings, buffer_span(text));
    buffer_free(text);
    return kept;
}

bool java_rename_class(struct frame_table *table, struct named_class *named,
                       const struct r8_class *mapped)
{
    const char *name = named->row.name;
    struct span element = element_class(name);
    struct buffer text = {0};
    buffer_append(&text, name, (size_t)((const char *)element.data - name));
    buffer_append(&text, mapped->original.data, mapped->original.size);
    buffer_append_text(&text, (const char *)element.data + element.size);
    const char *original = keep_text(table, &text);
    if (original)
        named->row.deobfuscated_name = original;
    return original != NULL;
}

static const char *method_name(struct frame_table *table, const struct overloads *overloads,
                               size_t index)
{
    struct buffer text = {0};
    r8_append_method_name(&text, overloads->mapped, overloads->methods[index]);
    return keep_text(table, &text);
}

/* A method with no range at all is one of several alternatives, and no part of a chain. */
static bool holds_line(const ObfuscatedMember *method, uint32_t line)
{
    bool has_start = method->has_obfuscated_line_start, has_end = method->has_obfuscated_line_end;
    return (has_start || has_end) && (!has_start || line >= method->obfuscated_line_start) &&
           (!has_end || line <= method->obfuscated_line_end);
}

static uint32_t source_line_of(const ObfuscatedMember *method, uint32_t line)
{
    /* Lines that were not renumbered have no source range. */
    if (!method->has_source_line_start)
        return line;
    bool line_for_line = method->has_obfuscated_line_start && method->has_obfuscated_line_end &&
                         method->has_source_line_end &&
                         method->obfuscated_line_end - method->obfuscated_line_start ==
                             method->source_line_end - method->source_line_start;
    uint64_t offset = line_for_line ? line - method->obfuscated_line_start : 0;
    return (uint32_t)(method->source_line_start + offset);
}

static bool set_inline_chain(struct frame_table *table, struct named_frame *frame,
                             const struct overloads *overloads, size_t length)
{
    struct source_line *chain = arena_allocate(&table->lines, length * sizeof *chain);
    if (!chain)
        return false;
    uint32_t line = frame->lines[0].line;
    frame->lines = chain;
    frame->line_count = 0;
    for (size_t i = 0; i < overloads->count; i++) {
        if (!holds_line(overloads->methods[i], line))
            continue;
        const char *name = method_name(table, overloads, i);
        if (!name)
            return false;
        chain[frame->line_count++] =
            (struct source_line){name, "", source_line_of(overloads->methods[i], line)};
        frame->row.deobfuscated_name = name;
    }
    return true;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static const char *join_alternatives(struct frame_table *table, const struct overloads *overloads)
{
    ARRAY(const char *) names = {0};
    struct buffer text = {0};
    for (size_t i = 0; !text.failed && i < overloads->count; i++) {
        const char *name = method_name(table, overloads, i);
        text.failed = !name || !array_append(&names, name);
    }
    array_sort(&names, compare_texts);
    /* The table holds each text once, so equal names are equal pointers. */
    for (size_t i = 0; i < names.count; i++)
        if (i == 0 || names.items[i] != names.items[i - 1])
            buffer_printf(&text, "%s%s", i > 0 ? ALTERNATIVES_SEPARATOR : "", names.items[i]);
    free(names.items);
    return keep_text(table, &text);
}

static bool set_alternatives(struct frame_table *table, struct named_frame *frame,
                             struct overloads *overloads)
{
    if (!overloads->alternatives)
        overloads->alternatives = join_alternatives(table, overloads);
    if (!overloads->alternatives)
        return false;
    frame->row.deobfuscated_name = overloads->alternatives;
    if (frame->line_count == 0)
        return true;

    /* Frames can share their lines, so these are changed in a copy. */
    size_t size = frame->line_count * sizeof *frame->lines;
    struct source_line *lines = arena_allocate(&table->lines, size);
    if (!lines)
        return false;
    memcpy(lines, frame->lines, size);
    lines[frame->line_count - 1].function = overloads->alternatives;
    frame->lines = lines;
    return true;
}

bool java_rename_frame(struct frame_table *table, struct named_frame *frame,
                       struct overloads *overloads)
{
    uint32_t line = frame->line_count > 0 ? frame->lines[0].line : 0;
    size_t length = 0;
    for (size_t i = 0; line > 0 && i < overloads->count; i++)
        length += holds_line(overloads->methods[i], line);
    return length > 0 ? set_inline_chain(table, frame, overloads, length)
                      : set_alternatives(table, frame, overloads);
}
