#include "report/labels.h"

#include <ctype.h>

#include "analysis/bare_name.h"
#include "analysis/short_names.h"

/* Not so "run (app.py:3)", nor a Java method. */
static bool has_cpp_form(const char *name)
{
    const char *bracket = strchr(name, '(');
    return strstr(name, "::") || (bracket && bracket > name && bracket[-1] != ' ' &&
                                  !memchr(name, '.', (size_t)(bracket - name)));
}

/* A bare name ends where the brackets of "operator()" or "operator<<" begin. */
static void append_operator_brackets(struct buffer *out, const char *name)
{
    const char *word = "operator", *at = strstr(name, word);
    while (at && !strchr("([<", at[strlen(word)]))
        at = strstr(at + 1, word);
    if (!at)
        return;
    at += strlen(word);
    buffer_append(out, at, *at == '<' ? strspn(at, "<=>") : strnlen(at, 2));
}

static size_t append_bare(struct buffer *out, const struct bare_name *bare, const char *name)
{
    size_t start = out->size;
    /* An anonymous namespace or a lambda has left an empty scope. */
    for (size_t at = 0; at < bare->last_at; at++) {
        bool is_empty_scope = bare->text[at] == ':' && bare->text[at + 1] == ':' &&
                              (at == 0 || bare->text[at - 1] == ':');
        if (is_empty_scope)
            at++;
        else
            buffer_append(out, &bare->text[at], 1);
    }
    size_t tail_at = out->size - start;
    buffer_append_text(out, bare->text + bare->last_at);
    if (strcmp(bare->text + bare->last_at, "operator") == 0)
        append_operator_brackets(out, name);
    return tail_at;
}

/* The size of "com.example." in "com.example.Main.run", or of "net/" in Go's "net/http.Get". */
static size_t package_size(const char *name)
{
    const char *at = name + strcspn(name, " ([<");
    while (at > name && at[-1] != '/')
        at--;
    if (at > name && *at)
        return (size_t)(at - name);
    at = name;
    while (islower((unsigned char)*at)) {
        at += strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_");
        if (*at++ != '.')
            return 0;
    }
    return isupper((unsigned char)*at) ? (size_t)(at - name) : 0;
}

size_t label_append_function(struct buffer *out, const char *name)
{
    struct bare_name bare = {0};
    if (has_cpp_form(name))
        bare_name_parse(&bare, name);
    if (bare.size > bare.last_at && bare.size + 1 < sizeof bare.text)
        return append_bare(out, &bare, name);
    size_t start = out->size;
    short_function_append(out, name);
    const char *text = buffer_text(out);
    return out->failed ? 0 : package_size(text + start);
}

const char *label_of_process(const char *name)
{
    size_t end = name[0] == '/' ? strcspn(name, " ") : 0;
    while (end > 0 && name[end - 1] != '/')
        end--;
    return name[end] ? name + end : name;
}
