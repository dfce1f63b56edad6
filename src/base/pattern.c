#include "base/pattern.h"

#include <errno.h>

#include "base/buffer.h"
#include "base/text.h"

#define IGNORE_CASE "(?i)"

/* What people bring from pprof's syntax. POSIX would read most of these as plain letters. */
static const struct spelling {
    const char *pprof, *posix;
    bool is_in_brackets;
} spellings[] = {
    {"\\d", "[0-9]", false}, {"\\D", "[^0-9]", false},    {"(?:", "(", false},
    {"\\d", "0-9", true},    {"\\w", "[:alnum:]_", true}, {"\\s", "[:space:]", true},
};

static const struct spelling *spelling_at(const char *text, bool is_in_brackets)
{
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (spellings[i].is_in_brackets == is_in_brackets &&
            text_starts_with(text, spellings[i].pprof))
            return &spellings[i];
    }
    return NULL;
}

/* The size of what starts the text and must be read as one: an escape, the opening of a list with
 * the ] that may come first in it, or a class such as [:alpha:]. */
static size_t token_size(const char *text, bool is_in_brackets)
{
    if (is_in_brackets) {
        const char *end = text_starts_with(text, "[:") ? strstr(text, ":]") : NULL;
        return end ? (size_t)(end - text) + 2 : 1;
    }
    if (text[0] != '[')
        return text[0] == '\\' && text[1] ? 2 : 1;
    size_t size = text[1] == '^' ? 2 : 1;
    return size + (text[size] == ']');
}

static void append_as_posix(struct buffer *out, const char *text)
{
    bool is_in_brackets = false;
    while (*text) {
        const struct spelling *spelling = spelling_at(text, is_in_brackets);
        size_t size = spelling ? strlen(spelling->pprof) : token_size(text, is_in_brackets);
        if (spelling)
            buffer_append_text(out, spelling->posix);
        else
            buffer_append(out, text, size);
        is_in_brackets = is_in_brackets ? *text != ']' : *text == '[';
        text += size;
    }
}

bool pattern_compile(struct pattern *pattern, const char *option, const char *text,
                     struct error *error)
{
    *pattern = (struct pattern){.text = text};
    bool ignores_case = text_starts_with(text, IGNORE_CASE);
    struct buffer posix = {0};
    append_as_posix(&posix, ignores_case ? text + strlen(IGNORE_CASE) : text);
    const char *spelled = buffer_text(&posix);
    int flags = REG_EXTENDED | REG_NOSUB | (ignores_case ? REG_ICASE : 0);
    int status = posix.failed ? REG_ESPACE : regcomp(&pattern->compiled, spelled, flags);
    buffer_free(&posix);
    if (status == 0 || status == REG_ESPACE)
        return status == 0;
    char reason[128];
    regerror(status, &pattern->compiled, reason, sizeof reason);
    return fail(error, T2P_ERROR_USAGE, "%s '%s' is not a regular expression: %s", option, text,
                reason);
}

void pattern_free(struct pattern *pattern)
{
    regfree(&pattern->compiled);
}

bool pattern_matches(struct pattern *pattern, const char *text)
{
    /* glibc gives REG_NOMATCH when memory runs out, too. */
    errno = 0;
    int status = regexec(&pattern->compiled, text, 0, NULL, 0);
    pattern->has_failed |= status != 0 && (status != REG_NOMATCH || errno == ENOMEM);
    pattern->has_matched |= status == 0;
    return status == 0;
}
