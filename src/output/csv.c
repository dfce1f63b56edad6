#include "output/csv.h"

#include <unictype.h>
#include <unistr.h>

#include "base/array.h"

static bool starts_formula(ucs4_t character)
{
    enum {
        FULL_WIDTH_OFFSET = 0xfee0 /* East Asian versions of Excel take the wide forms too */
    };
    static const ucs4_t starts[] = {'=', '+', '-', '@'};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        if (character == starts[i] || character == starts[i] + FULL_WIDTH_OFFSET)
            return true;
    }
    return false;
}

/* Some spreadsheets drop the blanks at the start before they look. */
static bool looks_like_formula(const char *text)
{
    ucs4_t character;
    for (const uint8_t *at = (const uint8_t *)text; (at = u8_next(&character, at));) {
        if (!uc_is_property_white_space(character) && !uc_is_cntrl(character))
            return starts_formula(character);
    }
    return false;
}

void csv_append_text(struct buffer *out, const char *text)
{
    bool is_formula = looks_like_formula(text);
    /* Quotes tell "" from NULL. Some spreadsheets also split at semicolons and tabs. */
    if (!is_formula && text[0] && !strpbrk(text, "\",;\t\r\n")) {
        buffer_append_text(out, text);
        return;
    }
    buffer_append_text(out, is_formula ? "\"'" : "\"");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        buffer_append(out, text, (size_t)(quote - text));
        buffer_append_text(out, "\"\"");
    }
    buffer_append_text(out, text);
    buffer_append_text(out, "\"");
}
