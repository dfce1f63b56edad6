#include "symbols/java_names.h"

#include "base/text.h"
#include "symbols/java_index.h"
#include "symbols/java_stacks.h"

enum {
    LAST_JAVA_LINE = 65535
};

struct source_file {
    struct digest key;
    const char *name;
};

/* Which of the overloads a frame can be in. The first kind that has any chain counts. */
enum match {
    MATCH_LINE,     /* the chains whose range holds the frame's line */
    MATCH_NO_RANGE, /* those that give no range */
    MATCH_ALL,
};

struct candidates {
    enum match match;
    uint64_t line;
    size_t count;
    struct inline_chain *first;
    bool are_outlines, are_made_up; /* every one of them */
};

void java_namer_free(struct java_namer *namer)
{
    free(namer->new_lines.items);
    table_free(&namer->source_files);
    arena_free(&namer->file_names);
}

bool java_namer_add_source_file(struct java_namer *namer, const struct r8_class *mapped)
{
    if (mapped->source_file.size == 0)
        return true;
    if (namer->source_files.record_size == 0)
        namer->source_files = TABLE_OF(struct source_file);
    struct digest key = digest_of(mapped->original.data, mapped->original.size);
    struct source_file *file = table_intern(&namer->source_files, &key, NULL);
    if (file && !file->name)
        file->name = arena_copy(&namer->file_names, mapped->source_file);
    return file && file->name;
}

bool java_namer_set_source_files(struct java_namer *namer)
{
    for (size_t i = 0; namer->source_files.count > 0 && i < namer->new_lines.count; i++) {
        struct source_line *line = namer->new_lines.items[i];
        struct span owner = java_owner_of(line->function);
        struct digest key = digest_of(owner.data, owner.size);
        const struct source_file *file = table_find(&namer->source_files, &key);
        const char *name = file ? text_copy(&namer->table->strings, span_of_text(file->name)) : "";
        if (!name)
            return false;
        line->file = name;
    }
    return true;
}

/* Frees the text, and returns the table's copy of it or NULL. */
static const char *keep_text(struct frame_table *table, struct buffer *text)
{
    const char *kept = text->failed ? NULL : text_copy(&table->strings, buffer_span(text));
    buffer_free(text);
    return kept;
}

/* The table's copy of `name` with `original` in place of `part`, which lies within it. */
static const char *replace_part(struct frame_table *table, const char *name, struct span part,
                                struct span original)
{
    struct buffer text = {0};
    buffer_append(&text, name, (size_t)((const char *)part.data - name));
    buffer_append(&text, original.data, original.size);
    buffer_append_text(&text, (const char *)part.data + part.size);
    return keep_text(table, &text);
}

bool java_rename_class(struct frame_table *table, struct named_class *named,
                       const struct r8_class *mapped)
{
    const char *name = named->row.name;
    const char *original = replace_part(table, name, element_class(name), mapped->original);
    if (original)
        named->row.deobfuscated_name = original;
    return original != NULL;
}

static int compare_name_to_field(const void *name, const void *field)
{
    return compare_names(*(const struct span *)name,
                         ((const ObfuscatedMember *)field)->obfuscated_name);
}

/* R8 gives a field that it moved here from another class that class's name. */
static struct span take_owner(struct span *field_name, struct span otherwise)
{
    size_t end = field_name->size;
    while (end > 0 && field_name->data[end - 1] != '.')
        end--;
    if (end == 0 || memchr(field_name->data, '|', field_name->size))
        return otherwise;
    struct span owner = {field_name->data, end - 1};
    *field_name = span_after(*field_name, end);
    return owner;
}

bool java_rename_field(struct frame_table *table, struct named_field *field,
                       const struct r8_class *mapped)
{
    struct span name = span_of_text(field->name), owner = mapped->original;
    const ObfuscatedMember *found = mapped->fields.count == 0
                                        ? NULL
                                        : bsearch(&name, mapped->fields.items, mapped->fields.count,
                                                  sizeof *found, compare_name_to_field);
    name = found ? found->deobfuscated_name : span_of_text("");
    owner = take_owner(&name, owner);
    const char *original_owner = text_copy(&table->strings, owner);
    const char *original_name = text_copy(&table->strings, name);
    if (!original_owner || !original_name)
        return false;
    field->original_owner = original_owner;
    field->original_name = original_name;
    return true;
}

/* Renames the frame and its outermost function, and leaves their line as it is. */
static bool set_name(struct frame_table *table, struct named_frame *frame, const char *name)
{
    if (!name)
        return false;
    frame->row.deobfuscated_name = name;
    if (frame->line_count == 0)
        return true;

    /* Frames can share their lines, so these are changed in a copy. */
    size_t size = frame->line_count * sizeof *frame->lines;
    struct source_line *lines = arena_allocate(&table->lines, size);
    if (!lines)
        return false;
    memcpy(lines, frame->lines, size);
    lines[frame->line_count - 1].function = name;
    frame->lines = lines;
    return true;
}

bool java_rename_class_of_frame(struct frame_table *table, struct named_frame *frame,
                                const struct r8_class *mapped)
{
    const char *name = frame->row.name;
    return set_name(table, frame, replace_part(table, name, java_owner_of(name), mapped->original));
}

static const char *method_name(struct frame_table *table, const struct r8_class *mapped,
                               const ObfuscatedMember *method)
{
    struct buffer text = {0};
    r8_append_method_name(&text, mapped, method);
    return keep_text(table, &text);
}

static const ObfuscatedMember *outermost(const struct inline_chain *chain)
{
    return &chain->methods[chain->length - 1];
}

/* How many of the chain's methods, from the innermost, the programmer wrote. */
static size_t written_length(const struct inline_chain *chain)
{
    return outermost(chain)->is_outline ? 0 : chain->length - outermost(chain)->is_synthesized;
}

static bool is_candidate(const struct candidates *candidates, const struct inline_chain *chain)
{
    const ObfuscatedMember *method = chain->methods;
    if (candidates->match != MATCH_LINE)
        return candidates->match == MATCH_ALL || !r8_has_range(method);
    return r8_has_range(method) && candidates->line >= method->obfuscated_line_start &&
           (!method->has_obfuscated_line_end || candidates->line <= method->obfuscated_line_end);
}

/* `line` is 0 if the frame has none. */
static struct candidates find_candidates(const struct overloads *overloads, uint64_t line)
{
    struct candidates found = {.line = line, .are_outlines = true, .are_made_up = true};
    for (found.match = line > 0 ? MATCH_LINE : MATCH_ALL;; found.match++) {
        for (size_t i = 0; i < overloads->count; i++) {
            struct inline_chain *chain = &overloads->chains[i];
            if (!is_candidate(&found, chain))
                continue;
            if (found.count++ == 0)
                found.first = chain;
            found.are_outlines &= outermost(chain)->is_outline;
            found.are_made_up &= written_length(chain) == 0;
        }
        if (found.count > 0 || found.match == MATCH_ALL)
            return found;
    }
}

/* Whether the frame's place is known to be in one chain. R8 leaves the lines out of a method that
 * has only one, and writes a range that catches them all. */
static bool is_exact(const struct candidates *candidates)
{
    if (candidates->count != 1)
        return false;
    const ObfuscatedMember *method = candidates->first->methods;
    return candidates->match != MATCH_ALL ||
           (method->obfuscated_line_start == 0 && method->obfuscated_line_end == LAST_JAVA_LINE);
}

static uint32_t source_line_of(const ObfuscatedMember *method, uint64_t line)
{
    /* Lines that were not renumbered have no source range. */
    if (!method->has_source_line_start)
        return (uint32_t)line;
    bool line_for_line = method->has_obfuscated_line_start && method->has_obfuscated_line_end &&
                         method->has_source_line_end &&
                         method->obfuscated_line_end - method->obfuscated_line_start ==
                             method->source_line_end - method->source_line_start;
    uint64_t offset = line_for_line ? line - method->obfuscated_line_start : 0;
    return (uint32_t)(method->source_line_start + offset);
}

/* The first `count` methods of the one candidate, or NULL. */
static struct source_line *expand_chain(struct java_namer *namer, const struct r8_class *mapped,
                                        const struct candidates *exact, size_t count)
{
    struct source_line *lines = arena_allocate(&namer->table->lines, count * sizeof *lines);
    for (size_t i = 0; lines && i < count; i++) {
        const ObfuscatedMember *method = &exact->first->methods[i];
        lines[i] = (struct source_line){method_name(namer->table, mapped, method), "",
                                        source_line_of(method, exact->line)};
        if (!lines[i].function || !array_append(&namer->new_lines, &lines[i]))
            return NULL;
    }
    return lines;
}

static bool add_outline_call_site(struct java_namer *namer, const struct overloads *overloads,
                                  struct inline_chain *chain)
{
    chain->outline_call_site = ++namer->outline_call_sites;
    struct cursor pairs = cursor_over(outermost(chain)->outline_positions);
    for (uint64_t position, line;
         cursor_varint(&pairs, &position) && cursor_varint(&pairs, &line);) {
        struct candidates found = find_candidates(overloads, line);
        size_t count = is_exact(&found) ? written_length(found.first) : 0;
        if (count == 0)
            continue;
        const struct source_line *lines = expand_chain(namer, overloads->mapped, &found, count);
        if (!lines || !java_stacks_add_position(namer->table, chain->outline_call_site,
                                                (uint32_t)position, lines, (uint32_t)count))
            return false;
    }
    return true;
}

static bool set_inline_chain(struct java_namer *namer, struct named_frame *frame,
                             const struct overloads *overloads, const struct candidates *exact)
{
    struct inline_chain *chain = exact->first;
    size_t count = exact->are_made_up ? chain->length : written_length(chain);
    const struct source_line *lines = expand_chain(namer, overloads->mapped, exact, count);
    if (!lines || (outermost(chain)->outline_positions.size > 0 && chain->outline_call_site == 0 &&
                   !add_outline_call_site(namer, overloads, chain)))
        return false;
    frame->lines = lines;
    frame->line_count = (uint32_t)count;
    frame->row.deobfuscated_name = lines[count - 1].function;
    frame->outline_call_site = chain->outline_call_site;
    return true;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* A chain stands for its outermost method. If R8 made that up, as for a lambda, it stands for the
 * one that was inlined into it. */
static const char *join_alternatives(struct frame_table *table, const struct overloads *overloads,
                                     const struct candidates *candidates)
{
    ARRAY(const char *) names = {0};
    struct buffer text = {0};
    for (size_t i = 0; !text.failed && i < overloads->count; i++) {
        const struct inline_chain *chain = &overloads->chains[i];
        size_t length = candidates->are_made_up ? chain->length : written_length(chain);
        if (length == 0 || !is_candidate(candidates, chain))
            continue;
        const char *name = method_name(table, overloads->mapped, &chain->methods[length - 1]);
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

bool java_rename_frame(struct java_namer *namer, struct named_frame *frame,
                       struct overloads *overloads)
{
    struct frame_table *table = namer->table;
    uint32_t line = frame->line_count > 0 ? frame->lines[0].line : 0;
    struct candidates found = find_candidates(overloads, line);
    frame->is_made_up = found.are_made_up;
    frame->outline_position = found.are_outlines ? line : 0;
    table->has_made_up_frames |= found.are_made_up;
    if (is_exact(&found))
        return set_inline_chain(namer, frame, overloads, &found);
    if (found.match == MATCH_LINE)
        return set_name(table, frame, join_alternatives(table, overloads, &found));
    const char **joined =
        found.match == MATCH_ALL ? &overloads->all_names : &overloads->names_without_range;
    if (!*joined)
        *joined = join_alternatives(table, overloads, &found);
    return set_name(table, frame, *joined);
}
