#include "timeline/text_format.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/decimal.h"
#include "ftrace.pb.h"
#include "timeline/field_merge.h"
#include "timeline/plain_text.h"
#include "timeline/text_cache.h"

enum {
    /* Both are protoc's. Deeper messages are printed as strings. */
    MAX_DEPTH = 100,
    MAX_GUESSED_DEPTH = 10,

    STRING_PIECE_BYTES = 128,
    /* The most that one step writes: an indent, a label, and a number, a name or a piece. */
    STEP_ROOM = 2 * MAX_DEPTH + 2 * SCHEMA_MAX_NAME_BYTES + 4 * STRING_PIECE_BYTES + 128
};

_Static_assert((int)MAX_CACHED_TEXT_BYTES <= (int)STEP_ROOM,
               "a cached text is written in one step");

/* The functions below pass the write position along, which keeps it in a register.
 * It is NULL after a failure. */
struct printing {
    const struct text_printer *printer;
    const struct schema *schema;
    const struct schema_field *event_time; /* NULL if events are not cached */
    uint8_t *last_safe;                    /* STEP_ROOM bytes are free from here on */
    bool may_repeat;                       /* a singular field may have come twice */
};

static uint8_t *refill(struct printing *printing, uint8_t *at)
{
    const struct text_printer *printer = printing->printer;
    struct buffer *out = printer->out;
    if (at)
        out->size = (size_t)(at - out->data);
    if (printer->sink && !sink_drain_if_full(printer->sink, out, printer->error))
        out->failed = true;
    at = out->failed ? NULL : buffer_room(out, 2 * (size_t)STEP_ROOM);
    printing->last_safe = at ? out->data + out->capacity - STEP_ROOM : NULL;
    return at;
}

static inline uint8_t *make_room(struct printing *printing, uint8_t *at)
{
    return at <= printing->last_safe ? at : refill(printing, at);
}

static inline uint8_t *put(uint8_t *at, const char *text)
{
    size_t size = strlen(text);
    memcpy(at, text, size); /* NOLINT(bugprone-not-null-terminated-result) */
    return at + size;
}

static inline uint8_t *put_indent(uint8_t *at, unsigned depth)
{
    memset(at, ' ', 16);
    if (depth > 8)
        memset(at, ' ', 2 * (size_t)depth);
    return at + 2 * (size_t)depth;
}

static uint8_t *put_escape(uint8_t *at, uint8_t byte)
{
    static const char escaped[] = "\n\r\t\"'\\";
    const char *found = memchr(escaped, byte, sizeof escaped - 1);
    *at++ = '\\';
    if (found) {
        *at++ = (uint8_t) "nrt\"'\\"[found - escaped];
        return at;
    }
    for (int shift = 6; shift >= 0; shift -= 3)
        *at++ = (uint8_t)('0' + (byte >> shift & 7));
    return at;
}

/* Ends the line. */
static uint8_t *put_any_string(struct printing *printing, uint8_t *at, struct span text)
{
    *at++ = '"';
    for (;;) {
        struct span piece = {text.data,
                             text.size < STRING_PIECE_BYTES ? text.size : STRING_PIECE_BYTES};
        size_t done = copy_plain_text(at, piece);
        at += done;
        if (done < piece.size)
            at = put_escape(at, text.data[done++]);
        if (done == text.size)
            return put(at, "\"\n");
        text = span_after(text, done);
        at = make_room(printing, at);
        if (!at)
            return NULL;
    }
}

static inline uint8_t *put_string(struct printing *printing, uint8_t *at, struct span text)
{
    if (text.size > STRING_PIECE_BYTES || copy_plain_text(at + 1, text) < text.size)
        return put_any_string(printing, at, text);
    *at = '"';
    return put(at + 1 + text.size, "\"\n");
}

/* As protoc does it: with the usual digits if they read back as the same value, else with all. */
static uint8_t *put_real(uint8_t *at, enum field_type type, uint64_t bits)
{
    double value = field_real(type, bits);
    if (isnan(value))
        return put(at, "nan");
    bool is_float = type == FIELD_FLOAT;
    char *text = (char *)at;
    int size = snprintf(text, DECIMAL_ROOM, "%.*g", is_float ? FLT_DIG : DBL_DIG, value);
    if ((is_float ? (double)strtof(text, NULL) : strtod(text, NULL)) != value)
        size = snprintf(text, DECIMAL_ROOM, "%.*g", is_float ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                        value);
    return at + size;
}

static uint8_t *put_rare_number(const struct schema *schema, uint8_t *at,
                                const struct schema_field *field, uint64_t bits)
{
    if (field->type == FIELD_DOUBLE || field->type == FIELD_FLOAT)
        return put_real(at, field->type, bits);
    if (field->type == FIELD_BOOL)
        return bits ? put(at, "true") : put(at, "false");
    const struct schema_field *value = schema_field(schema, field->value_type, (uint32_t)bits);
    if (value)
        return copy_padded(at, value->label);
    return field_widen(field->type, &bits) ? decimal_put_signed(at, (int64_t)bits)
                                           : decimal_put_unsigned(at, bits);
}

static inline uint8_t *put_number_line(const struct schema *schema, uint8_t *at,
                                       const struct schema_field *field, uint64_t bits)
{
    const unsigned plain_types =
        1 << FIELD_INT32 | 1 << FIELD_INT64 | 1 << FIELD_UINT32 | 1 << FIELD_UINT64;
    at = put(copy_padded(at, field->label), ": ");
    if (field->type == FIELD_UINT64 || (plain_types >> field->type & 1 && bits <= INT32_MAX))
        at = decimal_put_unsigned(at, bits);
    else
        at = put_rare_number(schema, at, field, bits);
    return put(at, "\n");
}

static uint8_t *put_extra_bytes(struct printing *printing, uint8_t *at, const struct cursor *rest,
                                unsigned depth)
{
    at = make_room(printing, at);
    return at ? put_string(printing, put(put_indent(at, depth), "# Extra bytes: "),
                           (struct span){rest->at, cursor_left(rest)})
              : NULL;
}

static uint8_t *put_packed(struct printing *printing, uint8_t *at, const struct schema_field *field,
                           struct span bytes, unsigned depth)
{
    struct cursor run = cursor_over(bytes);
    for (uint64_t bits; field_next_packed(&run, field->wire_type, &bits);) {
        at = make_room(printing, at);
        if (!at)
            return NULL;
        at = put_number_line(printing->schema, put_indent(at, depth), field, bits);
    }
    return cursor_at_end(&run) ? at : put_extra_bytes(printing, at, &run, depth);
}

static bool looks_like_message(struct span bytes)
{
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field field; cursor_field(&cursor, &field);)
        continue;
    return bytes.size > 0 && cursor_at_end(&cursor);
}

/* Fields whose numbers are equal modulo 64 share a bit. */
static inline uint64_t singular_bit(const struct schema_field *field)
{
    return (uint64_t)field_is_merged(field) << field->number % 64;
}

/* NOLINTBEGIN(misc-no-recursion): at most MAX_DEPTH deep */

static uint8_t *put_fields(struct printing *printing, uint8_t *at, uint32_t type, struct span bytes,
                           unsigned depth, unsigned guesses, uint64_t singulars);

/* Goes on from the message's label. `depth` is that of its fields. */
static inline uint8_t *put_message(struct printing *printing, uint8_t *at, uint32_t type,
                                   struct span bytes, unsigned depth, unsigned guesses)
{
    return put_fields(printing, put(at, " {\n"), type, bytes, depth, guesses, 0);
}

static uint8_t *put_unknown(struct printing *printing, uint8_t *at, const struct wire_field *field,
                            unsigned depth, unsigned guesses)
{
    at = decimal_put_unsigned(put_indent(at, depth), field->tag >> 3);
    if ((field->tag & 7) == PB_WT_VARINT)
        return put(decimal_put_unsigned(put(at, ": "), field->number), "\n");
    if ((field->tag & 7) != PB_WT_STRING)
        return at + snprintf((char *)at, DECIMAL_ROOM, ": 0x%0*" PRIx64 "\n",
                             2 * (int)field->bytes.size, field_bits(field));
    if (guesses < MAX_GUESSED_DEPTH && depth < MAX_DEPTH && looks_like_message(field->bytes))
        return put_message(printing, at, NO_INDEX, field->bytes, depth + 1, guesses + 1);
    return put_string(printing, put(at, ": "), field->bytes);
}

/* As put_message, for an FtraceEvent. */
static inline uint8_t *put_event(struct printing *printing, uint8_t *at, struct span bytes,
                                 unsigned depth)
{
    const struct text_printer *printer = printing->printer;
    struct cursor rest = cursor_over(bytes);
    uint64_t tag, time;
    if (!printing->event_time || !cursor_varint(&rest, &tag) ||
        tag != NUMBER_TAG(timeline_FtraceEvent_timestamp_tag) || !cursor_varint(&rest, &time) ||
        cursor_left(&rest) > MAX_CACHED_EVENT_BYTES)
        return put_message(printing, at, printer->event_type, bytes, depth, 0);

    struct span timeless = {rest.at, cursor_left(&rest)};
    struct event_key key;
    event_key_init(&key, timeless, (uint8_t)depth, (uint32_t)printing->schema->fields.count);
    struct cached_event *slot = text_cache_slot(printer->cache, &key);
    at = put_indent(put(at, " {\n"), depth);
    at = make_room(printing, put_number_line(printing->schema, at, printing->event_time, time));
    if (!at)
        return NULL;
    if (event_keys_equal(&slot->key, &key)) {
        memcpy(at, slot->text, sizeof slot->text);
        return at + slot->text_size;
    }
    size_t start = (size_t)(at - printer->out->data);
    at = put_fields(printing, at, printer->event_type, timeless, depth, 0,
                    singular_bit(printing->event_time));
    if (!at || printing->may_repeat)
        return at;
    const uint8_t *text = printer->out->data + start;
    if ((size_t)(at - text) <= sizeof slot->text) {
        slot->key = key;
        slot->text_size = (size_t)(at - text);
        memcpy(slot->text, text, sizeof slot->text);
    }
    return at;
}

/* Prints a message's remaining fields and its end. `singulars` are those that it has had. */
static uint8_t *put_fields(struct printing *printing, uint8_t *at, uint32_t type, struct span bytes,
                           unsigned depth, unsigned guesses, uint64_t singulars)
{
    const struct schema *schema = printing->schema;
    const struct type_view view = schema_view(schema, type);
    struct cursor cursor = cursor_over(bytes);
    for (struct wire_field wire; (at = make_room(printing, at)) && cursor_field(&cursor, &wire);) {
        const struct schema_field *field = type_field(&view, wire.tag >> 3);
        bool fits = field && field->wire_type == (wire.tag & 7);
        if (fits && field_is_merged(field)) {
            printing->may_repeat |= (singulars & singular_bit(field)) != 0;
            singulars |= singular_bit(field);
        }
        if (fits && field->wire_type == PB_WT_VARINT)
            at = put_number_line(schema, put_indent(at, depth), field, wire.number);
        else if (fits && field->wire_type != PB_WT_STRING)
            at = put_number_line(schema, put_indent(at, depth), field, field_bits(&wire));
        else if (fits && field->type != FIELD_MESSAGE)
            at = put_string(printing, put(copy_padded(put_indent(at, depth), field->label), ": "),
                            wire.bytes);
        else if (fits && depth < MAX_DEPTH && field->value_type == printing->printer->event_type)
            at = put_event(printing, copy_padded(put_indent(at, depth), field->label), wire.bytes,
                           depth + 1);
        else if (fits && depth < MAX_DEPTH)
            at = put_message(printing, copy_padded(put_indent(at, depth), field->label),
                             field->value_type, wire.bytes, depth + 1, guesses);
        else if (field && field_is_packed(field, wire.tag))
            at = put_packed(printing, at, field, wire.bytes, depth);
        else if (field || !printing->printer->skips_unknown)
            at = put_unknown(printing, at, &(struct wire_field){wire.tag, wire.number, wire.bytes},
                             depth, guesses);
        if (!at)
            return NULL;
    }
    if (at && !cursor_at_end(&cursor))
        at = put_extra_bytes(printing, at, &(struct cursor){cursor.at, cursor.end}, depth);
    at = at ? make_room(printing, at) : NULL;
    return at ? put(put_indent(at, depth - 1), "}\n") : NULL;
}

/* NOLINTEND(misc-no-recursion) */

/* Returns whether a singular field may have come twice. */
static bool print_as_it_is(const struct text_printer *printer, uint32_t type, struct span packet)
{
    struct printing printing = {.printer = printer, .schema = printer->schema};
    const struct schema_field *time =
        schema_field(printer->schema, printer->event_type, timeline_FtraceEvent_timestamp_tag);
    if (printer->cache && time && time->wire_type == PB_WT_VARINT)
        printing.event_time = time;
    uint8_t *at = refill(&printing, NULL);
    if (at)
        at = put_message(&printing, put(at, "packet"), type, packet, 1, 0);
    if (at)
        printer->out->size = (size_t)(at - printer->out->data);
    return printing.may_repeat;
}

/* Repeats are rare, so a packet is merged only once printing it has shown one. What has gone to a
 * sink cannot be taken back, so there it is merged first. That also gives it its padding. */
void text_print_packet(const struct text_printer *printer, uint32_t type, struct span packet)
{
    size_t start = printer->out->size;
    if (!printer->sink && !print_as_it_is(printer, type, packet))
        return;
    printer->out->size = start;
    struct buffer merged = {0};
    if (printer->schema->has_user_fields)
        field_merge_message(printer->schema, type, packet, MAX_DEPTH, &merged);
    else
        buffer_append(&merged, packet.data, packet.size);
    size_t size = merged.size;
    buffer_append(&merged, (uint8_t[MAX_CACHED_EVENT_BYTES]){0}, MAX_CACHED_EVENT_BYTES);
    printer->out->failed |= merged.failed;
    if (!merged.failed)
        print_as_it_is(printer, type, (struct span){merged.data, size});
    buffer_free(&merged);
}
