#include "output/json.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unictype.h>
#include <unistr.h>

#include "base/decimal.h"
#include "base/text.h"

static bool needs_escape(const struct json *json, ucs4_t character)
{
    if (character < 0x80)
        return character < ' ' || character == 0x7f ||
               (json->is_in_html && (character == '<' || character == '&'));
    return uc_is_cntrl(character) || uc_is_property_bidi_control(character);
}

static bool is_plain(uint8_t byte)
{
    return byte >= ' ' && byte < 0x7f && byte != '"' && byte != '\\' && byte != '<' && byte != '&';
}

static void append_string(struct json *json, struct span text)
{
    buffer_append_text(json->out, "\"");
    for (size_t at = 0; at < text.size;) {
        size_t start = at;
        while (at < text.size && is_plain(text.data[at]))
            at++;
        buffer_append(json->out, text.data + start, at - start);
        if (at == text.size)
            break;
        ucs4_t character;
        at += (size_t)u8_mbtouc(&character, text.data + at, text.size - at);
        uint8_t encoded[4];
        if (character == '"' || character == '\\')
            buffer_append(json->out, (char[]){'\\', (char)character}, 2);
        else if (character == '\n')
            buffer_append_text(json->out, "\\n");
        else if (needs_escape(json, character))
            buffer_printf(json->out, "\\u%04x", character);
        else
            buffer_append(json->out, encoded, (size_t)u8_uctomb(encoded, character, 4));
    }
    buffer_append_text(json->out, "\"");
}

static void start_line(struct json *json, size_t depth)
{
    buffer_printf(json->out, "\n%*s", (int)(2 * depth), "");
}

static void begin_value(struct json *json, const char *key)
{
    bool is_spaced = json->indented_depth > 0;
    if (json->needs_comma)
        buffer_append_text(json->out, ",");
    if (json->depth > 0 && json->depth <= json->indented_depth)
        start_line(json, json->depth);
    else if (json->needs_comma && is_spaced)
        buffer_append_text(json->out, " ");
    if (key) {
        append_string(json, span_of_text(key));
        buffer_append_text(json->out, is_spaced ? ": " : ":");
    }
    json->needs_comma = true;
}

static void add_to_tree(struct json *json, const char *key, struct span text, int64_t integer,
                        double real)
{
    json->out->failed = json->out->failed || !value_tree_add(json->tree, key, text, integer, real);
}

static void write_literal(struct json *json, const char *key, const char *literal, int64_t integer,
                          double real)
{
    if (json->tree) {
        add_to_tree(json, key, span_of_text(literal), integer, real);
        return;
    }
    begin_value(json, key);
    buffer_append_text(json->out, literal);
}

static void begin_container(struct json *json, const char *key, const char *bracket)
{
    if (json->tree) {
        json->out->failed = json->out->failed || !value_tree_begin(json->tree, key);
        return;
    }
    write_literal(json, key, bracket, 0, 0);
    json->depth++;
    json->needs_comma = false;
}

static void end_container(struct json *json, const char *bracket)
{
    if (json->tree) {
        json->out->failed = json->out->failed || !value_tree_end(json->tree);
        return;
    }
    if (json->needs_comma && json->depth <= json->indented_depth)
        start_line(json, json->depth - 1);
    buffer_append_text(json->out, bracket);
    json->needs_comma = --json->depth > 0;
    if (json->depth == 0)
        buffer_append_text(json->out, "\n");
}

void json_begin_object(struct json *json, const char *key)
{
    begin_container(json, key, "{");
}

void json_end_object(struct json *json)
{
    end_container(json, "}");
}

void json_begin_array(struct json *json, const char *key)
{
    begin_container(json, key, "[");
}

void json_end_array(struct json *json)
{
    end_container(json, "]");
}

void json_text(struct json *json, const char *key, const char *text)
{
    if (text)
        json_span(json, key, span_of_text(text));
    else
        json_null(json, key);
}

void json_span(struct json *json, const char *key, struct span text)
{
    if (json->tree) {
        struct buffer repaired = {0};
        text_append_repaired(&repaired, text);
        add_to_tree(json, key, span_of_text(buffer_text(&repaired)), 0, 0);
        json->out->failed |= repaired.failed;
        buffer_free(&repaired);
        return;
    }
    begin_value(json, key);
    append_string(json, text);
}

static void write_integer(struct json *json, const char *key, int64_t value, const char *quote)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%s%" PRId64 "%s", quote, value, quote);
    write_literal(json, key, text, value, (double)value);
}

void json_take_text(struct json *json, const char *key, struct buffer *text)
{
    json_text(json, key, buffer_text(text));
    json->out->failed |= text->failed;
    buffer_free(text);
}

void json_integer(struct json *json, const char *key, int64_t value)
{
    if (json->tree) {
        write_integer(json, key, value, "");
        return;
    }
    begin_value(json, key);
    uint8_t *room = buffer_room(json->out, DECIMAL_ROOM);
    if (room)
        json->out->size += (size_t)(decimal_put_signed(room, value) - room);
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
    uint8_t text[DECIMAL_ROOM];
    json_verbatim(json, key,
                  (struct span){text, (size_t)(decimal_put_unsigned(text, value) - text)});
}

void json_timestamp(struct json *json, const char *key, int64_t timestamp_ns)
{
    write_integer(json, key, timestamp_ns, json->tree ? "" : "\"");
}

void json_real(struct json *json, const char *key, double value)
{
    if (!isfinite(value)) {
        json_null(json, key);
        return;
    }
    char text[32];
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    write_literal(json, key, text, fabs(value) < 0x1p63 ? llround(value) : 0, value);
}

void json_verbatim(struct json *json, const char *key, struct span text)
{
    if (json->tree) {
        add_to_tree(json, key, text, 0, 0);
        return;
    }
    begin_value(json, key);
    buffer_append(json->out, text.data, text.size);
}

void json_bool(struct json *json, const char *key, bool value)
{
    write_literal(json, key, value ? "true" : "false", value, value);
}

void json_null(struct json *json, const char *key)
{
    if (json->tree)
        add_to_tree(json, key, (struct span){0}, 0, 0);
    else
        write_literal(json, key, "null", 0, 0);
}
