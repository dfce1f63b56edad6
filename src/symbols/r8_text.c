/* The text form of a map:
 *
 *     original.Class -> obfuscated.Class:
 *         type name -> obfuscated
 *         [a:b:]type [other.Class.]name(arguments)[:c[:d]] -> obfuscated
 */
#include "base/arena.h"
#include "base/table.h"
#include "symbols/r8_map.h"

struct field_key {
    struct digest obfuscated, type;
};

struct known_field {
    struct field_key key;
    struct span original;
};

struct map_reader {
    struct text_file *file;
    r8_class_fn *take;
    void *context;
    struct table class_names; /* the digests of the obfuscated names so far */
    struct r8_class current;
    struct table fields; /* of the current class */
    struct arena text;   /* of the current class */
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

static bool keep(struct map_reader *reader, struct span *word)
{
    word->data = (const uint8_t *)arena_copy(&reader->text, *word);
    return word->data != NULL;
}

static bool finish_class(struct map_reader *reader)
{
    if (!reader->current.obfuscated.data)
        return true;
    array_sort(&reader->current.fields, compare_fields);
    bool ok = reader->take(reader->context, &reader->current);
    reader->current.fields.count = 0;
    reader->current.methods.count = 0;
    table_free(&reader->fields);
    arena_free(&reader->text);
    return ok;
}

static bool read_class(struct map_reader *reader, struct span line, struct error *error)
{
    struct span original = take_word(&line);
    struct span arrow = take_word(&line);
    struct span obfuscated = take_word(&line);
    if (!word_is(arrow, "->") || !drop_ending(&obfuscated, ":") || obfuscated.size == 0 ||
        line.size > 0)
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

/* Reads the "a:b:" before a method's type. */
static bool parse_obfuscated_range(struct span type, ObfuscatedMember *method)
{
    struct span first, last;
    if (!take_until(&type, ':', &first))
        return true;
    method->has_obfuscated_line_start = method->has_obfuscated_line_end = true;
    return take_until(&type, ':', &last) &&
           parse_number(first, 10, &method->obfuscated_line_start) &&
           parse_number(last, 10, &method->obfuscated_line_end);
}

/* Reads the "arguments):c:d" after a method's opening parenthesis. */
static bool parse_source_range(struct span rest, ObfuscatedMember *method)
{
    struct span skipped, first;
    if (!take_until(&rest, ')', &skipped))
        return false;
    if (rest.size == 0)
        return true;
    if (!take_until(&rest, ':', &skipped) || skipped.size > 0)
        return false;
    if (!take_until(&rest, ':', &first))
        first = rest;
    method->has_source_line_start = method->has_source_line_end = true;
    return parse_number(first, 10, &method->source_line_start) &&
           parse_number(rest, 10, &method->source_line_end);
}

static bool read_member(struct map_reader *reader, struct span line, struct error *error)
{
    if (!reader->current.obfuscated.data)
        return text_file_reject(reader->file, "an indented member comes before any class", error);
    struct span type = take_word(&line);
    struct span signature = take_word(&line);
    struct span arrow = take_word(&line);
    ObfuscatedMember member = {.obfuscated_name = take_word(&line), .deobfuscated_name = signature};
    if (!word_is(arrow, "->") || member.obfuscated_name.size == 0 || line.size > 0)
        return text_file_reject(reader->file, "expected \"type name -> obfuscated\"", error);

    bool is_method = take_until(&signature, '(', &member.deobfuscated_name);
    if (!keep(reader, &member.obfuscated_name) || !keep(reader, &member.deobfuscated_name))
        return false;
    if (!is_method)
        return add_field(reader, type, member, error);
    if (member.deobfuscated_name.size == 0 || !parse_obfuscated_range(type, &member) ||
        !parse_source_range(signature, &member))
        return text_file_reject(reader->file,
                                "expected \"[a:b:]type name(arguments)[:c[:d]] -> obfuscated\", "
                                "where a to d are line numbers",
                                error);
    return array_append(&reader->current.methods, member);
}

static bool read_line(void *context, struct span line, struct error *error)
{
    struct span rest = line;
    if (span_starts_with(take_word(&rest), "#"))
        return true;
    return is_blank(line.data[0]) ? read_member(context, line, error)
                                  : read_class(context, line, error);
}

bool r8_read_text(struct text_file *file, r8_class_fn *take, void *context, struct error *error)
{
    struct map_reader reader = {
        .file = file,
        .take = take,
        .context = context,
        .class_names = TABLE_OF_KEYS(struct digest),
        .fields = TABLE_OF(struct known_field),
    };
    bool ok = text_file_read(file, read_line, &reader, error) && finish_class(&reader);
    table_free(&reader.class_names);
    table_free(&reader.fields);
    arena_free(&reader.text);
    free(reader.current.fields.items);
    free(reader.current.methods.items);
    return ok;
}

bool r8_read_file(const char *path, r8_class_fn *take, void *context, struct error *error)
{
    struct text_file file;
    bool ok = text_file_open(&file, path, "the R8 or ProGuard map", error) &&
              r8_read_text(&file, take, context, error);
    text_file_close(&file);
    return ok;
}
