#include "symbols/r8_notes.h"

#include <limits.h>

#include "base/array.h"
#include "base/wire.h"
#include "symbols/text_file.h"

static const struct {
    const char *id;
    const char *value_key;
    enum r8_note_kind kind;
    unsigned since_version;
} known_notes[] = {
    {"com.android.tools.r8.mapping", "version", R8_NOTE_VERSION, 0},
    {"sourceFile", "fileName", R8_NOTE_SOURCE_FILE, 0},
    {"com.android.tools.r8.synthesized", NULL, R8_NOTE_SYNTHESIZED, R8_VERSION_WITH_SYNTHESIZED},
    {"com.android.tools.r8.outline", NULL, R8_NOTE_OUTLINE, R8_VERSION_WITH_OUTLINES},
    {"com.android.tools.r8.outlineCallsite", "positions", R8_NOTE_OUTLINE_CALL,
     R8_VERSION_WITH_OUTLINES},
};

static bool is_separator(uint8_t byte)
{
    return is_blank(byte) || byte == ':' || byte == ',';
}

static uint8_t closer_of(uint8_t opener)
{
    switch (opener) {
    case '{':
        return '}';
    case '[':
        return ']';
    case '"':
    case '\'':
        return opener;
    default:
        return 0;
    }
}

/* Takes a key or a value, without its quotes or brackets. R8 reads JSON leniently, so quotes can
 * be single or missing. No note nests an object in the value of a key. */
static bool take_item(struct span *rest, struct span *item)
{
    while (rest->size > 0 && is_separator(rest->data[0]))
        *rest = span_after(*rest, 1);
    if (rest->size == 0)
        return false;
    uint8_t closer = closer_of(rest->data[0]);
    size_t start = closer != 0, end = start;
    while (end < rest->size &&
           (closer ? rest->data[end] != closer : !is_separator(rest->data[end])))
        end += rest->data[end] == '\\' && end + 1 < rest->size ? 2 : 1;
    *item = (struct span){rest->data + start, end - start};
    *rest = span_after(*rest, end < rest->size ? end + 1 : end);
    return true;
}

static struct span value_of(struct span members, const char *wanted_key)
{
    for (struct span key, value; take_item(&members, &key) && take_item(&members, &value);)
        if (word_is(key, wanted_key))
            return value;
    return (struct span){0};
}

struct r8_note r8_note_parse(struct span comment, unsigned version)
{
    struct span members = trim_blanks(comment);
    if (!span_starts_with(members, "{") || !drop_ending(&members, "}"))
        return (struct r8_note){R8_NOTE_NONE, {0}};
    members = span_after(members, 1);
    struct span id = value_of(members, "id");
    for (size_t i = 0; i < COUNT_OF(known_notes); i++) {
        const char *key = known_notes[i].value_key;
        if (word_is(id, known_notes[i].id) && version >= known_notes[i].since_version)
            return (struct r8_note){known_notes[i].kind,
                                    key ? value_of(members, key) : (struct span){0}};
    }
    return (struct r8_note){R8_NOTE_NONE, {0}};
}

unsigned r8_note_version(const struct r8_note *note)
{
    struct span minor_text = note->value, major_text;
    if (word_is(note->value, "none"))
        return 0;
    uint64_t major, minor;
    bool is_number = take_until(&minor_text, '.', &major_text) &&
                     parse_number(major_text, 10, &major) && parse_number(minor_text, 10, &minor);
    return is_number && major < 100 && minor < 100 ? (unsigned)(major * 100 + minor) : UINT_MAX;
}

void r8_note_append_positions(const struct r8_note *note, struct buffer *out)
{
    struct span rest = note->value;
    for (struct span key, value; take_item(&rest, &key) && take_item(&rest, &value);) {
        uint64_t in_outline, in_caller;
        if (parse_number(key, 10, &in_outline) && parse_number(value, 10, &in_caller)) {
            wire_append_varint(out, in_outline);
            wire_append_varint(out, in_caller);
        }
    }
}
