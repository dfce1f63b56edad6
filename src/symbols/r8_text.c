/* The text form of a map:
 *
 *     original.Class -> obfuscated.Class:
 *         type name -> obfuscated
 *         [a:b:]type [other.Class.]name(arguments)[:c[:d]] -> obfuscated
 *
 * Kotlin's names can hold spaces, so a line is split at its arrow and not into words. */
#include "base/arena.h"
#include "base/table.h"
#include "symbols/frame_table.h"
#include "symbols/r8_map.h"
#include "symbols/r8_notes.h"

struct field_key {
    struct digest obfuscated, type;
};

struct known_field {
    struct field_key key;
    struct span original;
};

/* What the notes have said of one method, which can have many entries. */
struct method_notes {
    struct method_key {
        struct digest obfuscated, signature;
    } key;
    bool is_synthesized, is_outline;
};

struct map_reader {
    struct text_file *file;
    r8_class_fn *take;
    void *context;
    struct warnings *warnings;
    unsigned version;
    struct table class_names; /* the digests of the obfuscated names so far */

    /* These are of the current class. */
    struct r8_class current;
    ARRAY(struct span) signatures; /* by method: "type name(arguments)" */
    bool follows_method;
    struct table fields, method_notes;
    struct arena text;
};

int compare_names(struct span a, struct span b)
{
    size_t common = a.size < b.size ? a.size : b.size;
    int order = common > 0 ? memcmp(a.data, b.data, common) : 0;
    return order != 0 ? order : COMPARE(a.size, b.size);
}

static int compare_fields(const void *left, const void *right)
{
    const ObfuscatedMember *a = left, *b = right;
    int order = compare_names(a->obfuscated_name, b->obfuscated_name);
    return order != 0 ? order : compare_names(a->deobfuscated_name, b->deobfuscated_name);
}

void r8_sort_fields(member_array *fields)
{
    array_sort(fields, compare_fields);
}

static bool keep(struct map_reader *reader, struct span *text)
{
    text->data = (const uint8_t *)arena_copy(&reader->text, *text);
    return text->data != NULL;
}

/* Frees `built`, after making `kept` a copy that lasts as long as the class. */
static bool keep_built(struct map_reader *reader, struct buffer *built, struct span *kept)
{
    *kept = buffer_span(built);
    bool ok = !built->failed && keep(reader, kept);
    buffer_free(built);
    return ok;
}

static bool merge_fields_of_one_name(struct map_reader *reader)
{
    member_array *fields = &reader->current.fields;
    r8_sort_fields(fields);
    size_t kept = 0;
    for (size_t first = 0, end = 1; first < fields->count; first = end++) {
        ObfuscatedMember field = fields->items[first];
        while (end < fields->count &&
               span_equals(fields->items[end].obfuscated_name, field.obfuscated_name))
            end++;
        struct buffer names = {0};
        for (size_t i = first; end - first > 1 && i < end; i++) {
            struct span name = fields->items[i].deobfuscated_name;
            buffer_append_text(&names, i > first ? ALTERNATIVES_SEPARATOR : "");
            buffer_append(&names, name.data, name.size);
        }
        if (end - first > 1 && !keep_built(reader, &names, &field.deobfuscated_name))
            return false;
        fields->items[kept++] = field;
    }
    fields->count = kept;
    return true;
}

static struct method_key key_of_method(const struct map_reader *reader, size_t index)
{
    struct span name = reader->current.methods.items[index].obfuscated_name;
    struct span signature = reader->signatures.items[index];
    return (struct method_key){digest_of(name.data, name.size),
                               digest_of(signature.data, signature.size)};
}

/* R8 writes a method's notes under only one of its entries. */
static void spread_method_notes(struct map_reader *reader)
{
    member_array *methods = &reader->current.methods;
    for (size_t i = 0; reader->method_notes.count > 0 && i < methods->count; i++) {
        struct method_key key = key_of_method(reader, i);
        const struct method_notes *notes = table_find(&reader->method_notes, &key);
        ObfuscatedMember *method = &methods->items[i];
        method->has_is_synthesized = method->is_synthesized = notes && notes->is_synthesized;
        method->has_is_outline = method->is_outline = notes && notes->is_outline;
    }
}

static bool finish_class(struct map_reader *reader)
{
    if (!reader->current.obfuscated.data)
        return true;
    spread_method_notes(reader);
    bool ok = merge_fields_of_one_name(reader) && reader->take(reader->context, &reader->current);
    reader->current.source_file = (struct span){0};
    reader->current.fields.count = 0;
    reader->current.methods.count = 0;
    reader->signatures.count = 0;
    table_free(&reader->fields);
    table_free(&reader->method_notes);
    arena_reset(&reader->text);
    return ok;
}

/* No name holds a '>', but for <init> and <clinit>. False unless both sides have text. */
static bool split_at_arrow(struct span line, struct span *left, struct span *right)
{
    for (struct span rest = line, before; take_until(&rest, '>', &before);) {
        if (!drop_ending(&before, "-"))
            continue;
        *left = trim_blanks((struct span){line.data, line.size - rest.size - 2});
        *right = trim_blanks(rest);
        return left->size > 0 && right->size > 0;
    }
    return false;
}

static bool read_class(struct map_reader *reader, struct span line, struct error *error)
{
    struct span original, obfuscated;
    if (!split_at_arrow(line, &original, &obfuscated) || !drop_ending(&obfuscated, ":") ||
        obfuscated.size == 0 || memchr(obfuscated.data, ':', obfuscated.size))
        return text_file_reject(reader->file,
                                "expected \"original.Class -> obfuscated.Class:\", as in the "
                                "mapping.txt that R8 or ProGuard writes",
                                error);
    struct digest name = digest_of(obfuscated.data, obfuscated.size);
    bool is_new;
    if (!table_intern(&reader->class_names, &name, &is_new))
        return false;
    if (!is_new)
        return text_file_reject(reader->file,
                                "an earlier class has the same obfuscated name; give the map of "
                                "each build as a file of its own",
                                error);
    if (!finish_class(reader) || !keep(reader, &original) || !keep(reader, &obfuscated))
        return false;
    reader->current.original = original;
    reader->current.obfuscated = obfuscated;
    return true;
}

/* Fields of different types may share a name, as after ProGuard's -overloadaggressively. */
static bool add_field(struct map_reader *reader, struct span type, ObfuscatedMember field,
                      struct error *error)
{
    struct field_key key = {digest_of(field.obfuscated_name.data, field.obfuscated_name.size),
                            digest_of(type.data, type.size)};
    bool is_new;
    struct known_field *known = table_intern(&reader->fields, &key, &is_new);
    if (!known)
        return false;
    if (!is_new)
        return span_equals(known->original, field.deobfuscated_name) ||
               text_file_reject(reader->file, "an earlier field has the same obfuscated name",
                                error);
    known->original = field.deobfuscated_name;
    return array_append(&reader->current.fields, field);
}

/* Takes the "a:b:" off the start of a method. */
static bool take_obfuscated_range(struct span *text, ObfuscatedMember *method)
{
    struct span first, last;
    if (text->data[0] < '0' || text->data[0] > '9')
        return true;
    method->has_obfuscated_line_start = method->has_obfuscated_line_end = true;
    return take_until(text, ':', &first) && take_until(text, ':', &last) &&
           parse_number(first, 10, &method->obfuscated_line_start) &&
           parse_number(last, 10, &method->obfuscated_line_end);
}

/* Takes the ":c:d" off the end of a method whose "a:b:" is gone. */
static bool take_source_range(struct span *text, ObfuscatedMember *method)
{
    struct span rest = *text, first;
    if (!take_until(&rest, ':', text))
        return true;
    if (!take_until(&rest, ':', &first))
        first = rest;
    method->has_source_line_start = method->has_source_line_end = true;
    return parse_number(first, 10, &method->source_line_start) &&
           parse_number(rest, 10, &method->source_line_end);
}

/* Takes the "(arguments)" off the end of a signature. Kotlin's names can hold parentheses too. */
static bool drop_arguments(struct span *signature)
{
    if (!drop_ending(signature, ")"))
        return false;
    size_t depth = 1;
    while (depth > 0 && signature->size > 0) {
        uint8_t byte = signature->data[--signature->size];
        depth += byte == ')';
        depth -= byte == '(';
    }
    return depth == 0;
}

static bool ends_anonymous_class(struct span word)
{
    size_t end = word.size;
    while (end > 0 && word.data[end - 1] >= '0' && word.data[end - 1] <= '9')
        end--;
    return end > 0 && end < word.size && word.data[end - 1] == '$';
}

/* Takes the type off "type name". It is one word, unless it is a lambda of a Kotlin function with
 * spaces in its name, as in "Cart$retry with backoff$1 this$0". */
static struct span take_type(struct span *text)
{
    struct span type = take_word(text);
    if (type.size == 0 || !memchr(type.data, '$', type.size))
        return type;
    for (struct span rest = *text; rest.size > 0;) {
        struct span word = take_word(&rest);
        if (rest.size > 0 && ends_anonymous_class(word)) {
            type.size = (size_t)(word.data + word.size - type.data);
            *text = rest;
        }
    }
    return type;
}

static bool add_method(struct map_reader *reader, struct span signature, ObfuscatedMember method,
                       struct error *error)
{
    bool ok = take_obfuscated_range(&signature, &method) && take_source_range(&signature, &method);
    method.deobfuscated_name = signature;
    ok = ok && drop_arguments(&method.deobfuscated_name);
    take_type(&method.deobfuscated_name);
    if (!ok || method.deobfuscated_name.size == 0)
        return text_file_reject(reader->file,
                                "expected \"[a:b:]type name(arguments)[:c[:d]] -> obfuscated\", "
                                "where a to d are line numbers",
                                error);
    reader->follows_method = true;
    return array_append(&reader->signatures, signature) &&
           array_append(&reader->current.methods, method);
}

static bool read_member(struct map_reader *reader, struct span line, struct error *error)
{
    static const char expected[] = "expected \"type name -> obfuscated\"";
    if (!reader->current.obfuscated.data)
        return text_file_reject(reader->file, "an indented member comes before any class", error);
    if (!keep(reader, &line))
        return false;
    ObfuscatedMember member = {0};
    struct span original;
    if (!split_at_arrow(line, &original, &member.obfuscated_name))
        return text_file_reject(reader->file, expected, error);
    if (memchr(original.data, '(', original.size))
        return add_method(reader, original, member, error);
    struct span type = take_type(&original);
    member.deobfuscated_name = original;
    return original.size > 0 ? add_field(reader, type, member, error)
                             : text_file_reject(reader->file, expected, error);
}

static bool read_method_note(struct map_reader *reader, const struct r8_note *note)
{
    size_t last = reader->current.methods.count - 1;
    if (note->kind == R8_NOTE_OUTLINE_CALL) {
        struct buffer positions = {0};
        r8_note_append_positions(note, &positions);
        return keep_built(reader, &positions,
                          &reader->current.methods.items[last].outline_positions);
    }
    struct method_key key = key_of_method(reader, last);
    struct method_notes *notes = table_intern(&reader->method_notes, &key, NULL);
    if (notes) {
        notes->is_synthesized |= note->kind == R8_NOTE_SYNTHESIZED;
        notes->is_outline |= note->kind == R8_NOTE_OUTLINE;
    }
    return notes != NULL;
}

static bool read_comment(struct map_reader *reader, struct span comment)
{
    struct r8_note note = r8_note_parse(comment, reader->version);
    switch (note.kind) {
    case R8_NOTE_NONE:
        return true;
    case R8_NOTE_VERSION:
        reader->version = r8_note_version(&note);
        return reader->version <= R8_NEWEST_KNOWN_VERSION ||
               warnings_add(reader->warnings,
                            "the map %s has a format newer than %d.%d, so some of its notes may "
                            "not be applied",
                            reader->file->name, R8_NEWEST_KNOWN_VERSION / 100,
                            R8_NEWEST_KNOWN_VERSION % 100);
    case R8_NOTE_SOURCE_FILE:
        if (!reader->current.obfuscated.data)
            return true;
        reader->current.source_file = note.value;
        return keep(reader, &reader->current.source_file);
    default:
        return !reader->follows_method || read_method_note(reader, &note);
    }
}

static bool read_line(void *context, struct span line, struct error *error)
{
    struct map_reader *reader = context;
    struct span text = trim_blanks(line);
    if (span_starts_with(text, "#"))
        return read_comment(reader, span_after(text, 1));
    reader->follows_method = false;
    return is_blank(line.data[0]) ? read_member(reader, text, error)
                                  : read_class(reader, text, error);
}

bool r8_read_text(struct text_file *file, r8_class_fn *take, void *context,
                  struct warnings *warnings, struct error *error)
{
    struct map_reader reader = {
        .file = file,
        .take = take,
        .context = context,
        .warnings = warnings,
        .class_names = TABLE_OF_KEYS(struct digest),
        .fields = TABLE_OF(struct known_field),
        .method_notes = TABLE_OF(struct method_notes),
    };
    bool ok = text_file_read(file, read_line, &reader, error) && finish_class(&reader);
    table_free(&reader.class_names);
    table_free(&reader.fields);
    table_free(&reader.method_notes);
    arena_free(&reader.text);
    free(reader.signatures.items);
    free(reader.current.fields.items);
    free(reader.current.methods.items);
    return ok;
}

bool r8_read_file(const char *path, r8_class_fn *take, void *context, struct warnings *warnings,
                  struct error *error)
{
    struct text_file file;
    bool ok = text_file_open(&file, path, "the R8 or ProGuard map", error) &&
              r8_read_text(&file, take, context, warnings, error);
    text_file_close(&file);
    return ok;
}
