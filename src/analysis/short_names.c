#include "analysis/short_names.h"

#include "analysis/known_code.h"
#include "base/text.h"
#include "symbols/package.h"

enum {
    LONGEST_WHOLE_NAME = 64,
    LONGEST_IN_BRACKETS = 12,
    MOST_ALTERNATIVES = 2,
};

/* In Rust's "<Type as Trait>::method" and "module::<impl Type>::method", the brackets hold the part
 * that says whose method it is. */
static bool opens_rust_owner(const char *name, const char *at)
{
    return *at == '<' && (at < name + strspn(name, "<&") || text_starts_with(at, "<impl "));
}

static void append_native(struct buffer *out, const char *name)
{
    const size_t word = strlen("operator");
    size_t depth = 0, opened_at = 0;
    for (const char *at = name; *at; at++) {
        bool is_operator = at >= name + word && text_starts_with(at - word, "operator");
        size_t symbols = is_operator ? strspn(at, "<>=-") : 0;
        if (symbols > 0) {
            buffer_append(out, at, symbols);
            at += symbols - 1;
            continue;
        }
        bool is_arrow = *at == '>' && at > name && at[-1] == '-';
        if (strchr(">)]", *at) && !is_arrow && depth > 0 && --depth == 0 &&
            out->size - opened_at > LONGEST_IN_BRACKETS) {
            out->size = opened_at;
            buffer_append_text(out, "...");
        }
        buffer_append(out, at, 1);
        if (strchr("<([", *at) && (depth > 0 || !opens_rust_owner(name, at)) && depth++ == 0)
            opened_at = out->size;
    }
}

/* R8 inlines much library code into a method, and all of it is in the method's name. */
static void append_alternatives(struct buffer *out, const char *name)
{
    bool has_own = !known_as_platform_java(name);
    size_t shown = 0, left_out = 0;
    for (const char *rest = name; rest;) {
        struct span method = take_alternative(&rest);
        if (shown == MOST_ALTERNATIVES || (has_own && known_as_platform_method(method))) {
            left_out++;
            continue;
        }
        buffer_append_text(out, shown++ > 0 ? ALTERNATIVES_SEPARATOR : "");
        buffer_append(out, method.data, method.size);
    }
    if (left_out > 0)
        buffer_printf(out, ALTERNATIVES_SEPARATOR "(%zu more)", left_out);
}

void short_function_append(struct buffer *out, const char *name)
{
    bool is_long = strlen(name) > LONGEST_WHOLE_NAME;
    if (is_long && (strchr(name, '(') || strstr(name, "::")))
        append_native(out, name);
    else if (is_long && strstr(name, ALTERNATIVES_SEPARATOR))
        append_alternatives(out, name);
    else
        buffer_append_text(out, name);
}

void short_library_append(struct buffer *out, const char *path)
{
    struct span name = span_of_text(text_base_name(path));
    /* As in "[anon:dalvik-classes.dex extracted in memory from /data/app/a-1/base.apk]". */
    if (name.size > 0 && name.data[name.size - 1] == ']' && !memchr(name.data, '[', name.size))
        name.size--;
    struct span package = package_of_path(path);
    if (package.size > 0 && span_starts_with(name, "base.") && !memchr(name.data, '!', name.size)) {
        buffer_append(out, package.data, package.size);
        buffer_append_text(out, "/");
    }
    buffer_append(out, name.data, name.size);
}

void short_unnamed_append(struct buffer *out, const char *path)
{
    const char *name = text_base_name(path);
    if (name[0] == '[') {
        buffer_append_text(out, name);
        return;
    }
    buffer_append_text(out, "[");
    short_library_append(out, name[0] ? path : "unknown");
    buffer_append_text(out, "]");
}
