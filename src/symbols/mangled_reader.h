/* What the two halves of the grammar share: mangled_grammar.c has the names, and mangled_types.c
 * the types and expressions. Once a reader has failed, nothing matches and every loop ends. */
#ifndef SYMBOLS_MANGLED_READER_H
#define SYMBOLS_MANGLED_READER_H

#include <string.h>

#include "base/array.h"
#include "symbols/mangled_grammar.h"

#define DIGITS "0123456789"

enum {
    MAX_MANGLED_DEPTH = 512
};

typedef void skip_fn(struct mangled_reader *reader);

skip_fn mangled_skip_type;
skip_fn mangled_skip_expression;
skip_fn mangled_skip_name;
skip_fn mangled_skip_component;
skip_fn mangled_skip_list_item;
skip_fn mangled_skip_any_template_arguments;
skip_fn mangled_skip_constraint;
skip_fn mangled_skip_operator;

static inline bool is_at(const struct mangled_reader *reader, const char *characters)
{
    return !reader->failed && *reader->at != '\0' && strchr(characters, *reader->at);
}

/* Whether the next two characters are `first` and one of `seconds`. */
static inline bool is_at_pair(const struct mangled_reader *reader, char first, const char *seconds)
{
    return !reader->failed && reader->at[0] == first && reader->at[1] != '\0' &&
           strchr(seconds, reader->at[1]);
}

static inline bool take(struct mangled_reader *reader, const char *text)
{
    size_t size = strlen(text);
    bool is_there = !reader->failed && strncmp(reader->at, text, size) == 0;
    reader->at += is_there ? size : 0;
    return is_there;
}

static inline bool take_one_of(struct mangled_reader *reader, const char *characters)
{
    bool is_there = is_at(reader, characters);
    reader->at += is_there;
    return is_there;
}

static inline void take_all(struct mangled_reader *reader, const char *characters)
{
    reader->at += strspn(reader->at, characters);
}

static inline void expect(struct mangled_reader *reader, const char *text)
{
    reader->failed |= !take(reader, text);
}

/* All recursion passes through here. */
static inline void descend(struct mangled_reader *reader, skip_fn *skip)
{
    reader->failed |= reader->depth == MAX_MANGLED_DEPTH;
    reader->depth++;
    if (!reader->failed)
        skip(reader);
    reader->depth--;
}

static inline void skip_until(struct mangled_reader *reader, skip_fn *skip, const char *end)
{
    while (!reader->failed && !take(reader, end))
        descend(reader, skip);
}

static inline void skip_part(struct mangled_reader *reader, enum mangled_part part, skip_fn *skip)
{
    if (reader->failed)
        return;
    const char *start = reader->at;
    if (reader->open_parts++ == 0)
        reader->has_new_syntax = reader->has_reference = false;
    descend(reader, skip);
    if (--reader->open_parts == 0 && reader->visit)
        reader->visit(reader, part, start);
}

static inline void skip_identifier(struct mangled_reader *reader)
{
    size_t size = 0;
    for (; is_at(reader, DIGITS) && size < INT32_MAX / 10; reader->at++)
        size = size * 10 + (size_t)(*reader->at - '0');
    reader->failed |= size == 0 || strnlen(reader->at, size) < size;
    reader->at += reader->failed ? 0 : size;
}

static inline void skip_index(struct mangled_reader *reader)
{
    take_all(reader, DIGITS);
    expect(reader, "_");
}

#endif
