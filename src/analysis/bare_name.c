#include "analysis/bare_name.h"

#include <ctype.h>

#include "base/text.h"

static bool is_identifier(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

/* Returns what follows the bracket that closes the one at `text`. */
static const char *skip_brackets(const char *text)
{
    size_t depth = 0;
    do {
        if (strchr("<({[", *text))
            depth++;
        else if (strchr(")}]", *text) || (*text == '>' && text[-1] != '-'))
            depth--;
    } while (*++text && depth > 0);
    return text;
}

static void keep(struct bare_name *bare, const char *text, size_t size)
{
    if (size >= sizeof bare->text - bare->size)
        size = sizeof bare->text - bare->size - 1;
    memcpy(bare->text + bare->size, text, size);
    bare->size += size;
    bare->text[bare->size] = '\0';
}

/* What follows the word says which operator it is, and may be any brackets. */
static void keep_operator(struct bare_name *bare, const char *text)
{
    keep(bare, text, strcspn(text, "([<"));
    bare->has_parameters = strchr(text, '(') != NULL;
}

void bare_name_parse(struct bare_name *bare, const char *name)
{
    *bare = (struct bare_name){0};
    /* Rust puts a trait's method under its type, as in <alloc::string::String as Clone>::clone. */
    for (const char *at = name + strspn(name, "<&"); *at;) {
        if (text_starts_with(at, "operator") && !is_identifier(at[strlen("operator")]) &&
            bare->size == bare->last_at) {
            keep_operator(bare, at);
            return;
        }
        if (text_starts_with(at, "::")) {
            bare->is_in_template = at > name && at[-1] == '>';
            bare->scope_at = bare->last_at;
            keep(bare, at, 2);
            bare->last_at = bare->size;
            at += 2;
        } else if (strchr("<({[", *at)) {
            bool follows_name = *at == '(' && bare->size > bare->last_at;
            at = skip_brackets(at);
            bare->has_parameters |= follows_name;
            if (follows_name && !text_starts_with(at, "::") && !text_starts_with(at, " const::") &&
                !text_starts_with(bare->text, "decltype"))
                return;
        } else if (text_starts_with(at, " const::")) {
            at += strlen(" const");
        } else if (text_starts_with(at, " as ")) {
            at += strcspn(at, ">");
        } else if (*at == ' ') {
            *bare = (struct bare_name){0}; /* that was the return type */
            at++;
        } else {
            keep(bare, at++, 1);
        }
    }
}
