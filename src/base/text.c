#include "base/text.h"

#include <unictype.h>
#include <unistr.h>

enum {
    REPLACEMENT_CHARACTER = 0xfffd
};

static void append_character(struct buffer *out, ucs4_t character)
{
    uint8_t encoded[4];
    buffer_append(out, encoded, (size_t)u8_uctomb(encoded, character, sizeof encoded));
}

bool text_is_sound(struct span bytes)
{
    return bytes.size == 0 ||
           (!u8_check(bytes.data, bytes.size) && !memchr(bytes.data, '\0', bytes.size));
}

void text_append_repaired(struct buffer *out, struct span bytes)
{
    if (text_is_sound(bytes)) {
        buffer_append(out, bytes.data, bytes.size);
        return;
    }
    for (size_t at = 0; at < bytes.size;) {
        ucs4_t character;
        at += (size_t)u8_mbtouc(&character, bytes.data + at, bytes.size - at);
        append_character(out, character == 0 ? REPLACEMENT_CHARACTER : character);
    }
}

uint32_t text_intern(struct string_pool *pool, struct span bytes)
{
    if (text_is_sound(bytes))
        return string_pool_intern(pool, bytes);
    struct buffer repaired = {0};
    text_append_repaired(&repaired, bytes);
    uint32_t index = repaired.failed ? NO_INDEX : string_pool_intern(pool, buffer_span(&repaired));
    buffer_free(&repaired);
    return index;
}

const char *text_copy(struct string_pool *pool, struct span bytes)
{
    uint32_t index = text_intern(pool, bytes);
    return index == NO_INDEX ? NULL : string_pool_text(pool, index);
}

void text_repair_in_place(char *text)
{
    const uint8_t *bytes = (const uint8_t *)text;
    size_t size = strlen(text);
    for (const uint8_t *bad = bytes; (bad = u8_check(bad, size - (size_t)(bad - bytes)));)
        text[bad - bytes] = '?';
}

void text_append_escaped(struct buffer *out, const char *text)
{
    struct span bytes = span_of_text(text);
    for (size_t at = 0; at < bytes.size;) {
        ucs4_t character;
        at += (size_t)u8_mbtouc(&character, bytes.data + at, bytes.size - at);
        /* Unicode's controls include the line and paragraph separators. */
        if (uc_is_cntrl(character) || uc_is_property_bidi_control(character))
            buffer_printf(out, character < 0x80 ? "\\x%02x" : "\\u%04x", character);
        else
            append_character(out, character);
    }
}

void text_append_hex(struct buffer *out, struct span bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++)
        buffer_append(out, (char[]){digits[bytes.data[i] >> 4], digits[bytes.data[i] & 15]}, 2);
}
