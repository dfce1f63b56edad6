#include "timeline/json_check.h"

#include "base/text.h"
#include "base/wire.h"

enum {
    MAX_DEPTH = 64
};

#define DIGITS "0123456789"

static bool take_one_of(struct cursor *text, const char *characters)
{
    bool is_there = !cursor_at_end(text) && *text->at != '\0' && strchr(characters, *text->at);
    text->at += is_there;
    return is_there;
}

static bool take_run_of(struct cursor *text, const char *characters)
{
    const uint8_t *start = text->at;
    while (take_one_of(text, characters))
        continue;
    return text->at > start;
}

static bool take_token(struct cursor *text, const char *token)
{
    take_run_of(text, " \t\r\n");
    if (!span_starts_with((struct span){text->at, cursor_left(text)}, token))
        return false;
    text->at += strlen(token);
    return true;
}

static bool take_number(struct cursor *text)
{
    take_one_of(text, "-");
    if ((!take_one_of(text, "0") && !take_run_of(text, DIGITS)) ||
        (take_one_of(text, ".") && !take_run_of(text, DIGITS)))
        return false;
    if (!take_one_of(text, "eE"))
        return true;
    take_one_of(text, "+-");
    return take_run_of(text, DIGITS);
}

static bool take_hex_digits(struct cursor *text, unsigned count)
{
    while (count > 0 && take_one_of(text, DIGITS "abcdefABCDEF"))
        count--;
    return count == 0;
}

/* Strict readers refuse half of a surrogate pair. */
static bool take_code_point(struct cursor *text)
{
    if (!take_one_of(text, "dD"))
        return take_hex_digits(text, 4);
    if (!take_one_of(text, "89abAB"))
        return take_one_of(text, "01234567") && take_hex_digits(text, 2);
    return take_hex_digits(text, 2) && take_one_of(text, "\\") && take_one_of(text, "u") &&
           take_one_of(text, "dD") && take_one_of(text, "cdefCDEF") && take_hex_digits(text, 2);
}

static bool take_rest_of_string(struct cursor *text)
{
    while (!cursor_at_end(text)) {
        uint8_t byte = *text->at++;
        if (byte == '"')
            return true;
        if (byte < ' ' || (byte == '\\' && !take_one_of(text, "\"\\/bfnrt") &&
                           !(take_one_of(text, "u") && take_code_point(text))))
            return false;
    }
    return false;
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MAX_DEPTH deep */
static bool take_value(struct cursor *text, unsigned depth)
{
    if (take_token(text, "\""))
        return take_rest_of_string(text);
    bool is_object = take_token(text, "{");
    if (!is_object && !take_token(text, "["))
        return take_token(text, "true") || take_token(text, "false") || take_token(text, "null") ||
               take_number(text);
    const char *end = is_object ? "}" : "]";
    if (take_token(text, end))
        return true;
    do {
        if (is_object &&
            !(take_token(text, "\"") && take_rest_of_string(text) && take_token(text, ":")))
            return false;
        if (depth == MAX_DEPTH || !take_value(text, depth + 1))
            return false;
    } while (take_token(text, ","));
    return take_token(text, end);
}

void json_foreign_value(struct json *json, const char *key, struct span text)
{
    struct cursor cursor = cursor_over(text);
    if (text.size == 0 || !text_is_sound(text) || !take_value(&cursor, 0) ||
        !take_token(&cursor, "") || !cursor_at_end(&cursor)) {
        json_span(json, key, text);
        return;
    }
    /* Sound JSON has line breaks only between tokens. Without them, an event stays on its line. */
    size_t start = json->out->size;
    json_verbatim(json, key, text);
    for (size_t i = start; i < json->out->size; i++) {
        if (json->out->data[i] < ' ')
            json->out->data[i] = ' ';
    }
}
