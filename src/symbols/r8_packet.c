/* The packet form of a map: a DeobfuscationMapping message. */
#include "base/arena.h"
#include "symbols/r8_map.h"

struct encoded_class {
    struct span obfuscated;
    struct span message;
};

struct map_encoder {
    ARRAY(struct encoded_class) classes;
    struct arena memory;
    struct buffer message;
    struct buffer name;
};

static bool decode_members(struct span message, uint32_t field_number, member_array *members,
                           bool *is_malformed)
{
    members->count = 0;
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, field_number, &bytes);) {
        ObfuscatedMember member = {0};
        if (!wire_decode(bytes, ObfuscatedMember_fields, &member))
            *is_malformed = true;
        else if (member.deobfuscated_name.size > 0 && !array_append(members, member))
            return false;
    }
    return true;
}

/* Leaves `mapped` without a name if the message is malformed. */
static bool decode_class(struct span message, struct r8_class *mapped)
{
    mapped->obfuscated = (struct span){0};
    ObfuscatedClass names = {0};
    bool is_malformed = !wire_decode(message, ObfuscatedClass_fields, &names);
    if (!decode_members(message, ObfuscatedClass_obfuscated_members_tag, &mapped->fields,
                        &is_malformed) ||
        !decode_members(message, ObfuscatedClass_obfuscated_methods_tag, &mapped->methods,
                        &is_malformed))
        return false;
    if (is_malformed)
        return true;
    r8_sort_fields(&mapped->fields);
    mapped->obfuscated = names.obfuscated_name;
    mapped->original = names.deobfuscated_name;
    mapped->source_file = names.source_file;
    return true;
}

bool r8_read_packet(struct span message, r8_class_fn *take, void *context, bool *damaged)
{
    struct r8_class mapped = {0};
    struct cursor cursor = cursor_over(message);
    struct span bytes;
    bool ok = true;
    while (ok && cursor_find(&cursor, DeobfuscationMapping_obfuscated_classes_tag, &bytes)) {
        ok = decode_class(bytes, &mapped);
        if (mapped.obfuscated.size == 0)
            *damaged = true;
        else
            ok = take(context, &mapped);
    }
    if (!cursor_at_end(&cursor))
        *damaged = true;
    free(mapped.fields.items);
    free(mapped.methods.items);
    return ok;
}

void r8_append_method_name(struct buffer *out, const struct r8_class *mapped,
                           const ObfuscatedMember *method)
{
    struct span name = method->deobfuscated_name;
    if (!memchr(name.data, '.', name.size)) {
        buffer_append(out, mapped->original.data, mapped->original.size);
        buffer_append_text(out, ".");
    }
    buffer_append(out, name.data, name.size);
}

static bool encode_class(void *context, const struct r8_class *mapped)
{
    struct map_encoder *encoder = context;
    struct buffer *message = &encoder->message;
    message->size = 0;
    wire_append_bytes(message, ObfuscatedClass_obfuscated_name_tag, mapped->obfuscated);
    wire_append_bytes(message, ObfuscatedClass_deobfuscated_name_tag, mapped->original);
    for (size_t i = 0; i < mapped->fields.count; i++)
        wire_append_message(message, ObfuscatedClass_obfuscated_members_tag,
                            ObfuscatedMember_fields, &mapped->fields.items[i]);
    for (size_t i = 0; i < mapped->methods.count; i++) {
        ObfuscatedMember method = mapped->methods.items[i];
        encoder->name.size = 0;
        r8_append_method_name(&encoder->name, mapped, &method);
        method.deobfuscated_name = buffer_span(&encoder->name);
        wire_append_message(message, ObfuscatedClass_obfuscated_methods_tag,
                            ObfuscatedMember_fields, &method);
    }
    if (mapped->source_file.size > 0)
        wire_append_bytes(message, ObfuscatedClass_source_file_tag, mapped->source_file);
    if (message->failed || encoder->name.failed)
        return false;
    const char *name = arena_copy(&encoder->memory, mapped->obfuscated);
    const char *bytes = arena_copy(&encoder->memory, buffer_span(message));
    return name && bytes &&
           array_append(
               &encoder->classes,
               (struct encoded_class){span_of_text(name), {(const uint8_t *)bytes, message->size}});
}

static int compare_classes(const void *left, const void *right)
{
    const struct encoded_class *a = left, *b = right;
    return compare_names(a->obfuscated, b->obfuscated);
}

bool r8_encode_file(struct buffer *out, const char *path, struct warnings *warnings,
                    struct error *error)
{
    struct map_encoder encoder = {0};
    bool ok = r8_read_file(path, encode_class, &encoder, warnings, error);
    if (ok) {
        array_sort(&encoder.classes, compare_classes);
        for (size_t i = 0; i < encoder.classes.count; i++)
            wire_append_bytes(out, DeobfuscationMapping_obfuscated_classes_tag,
                              encoder.classes.items[i].message);
    }
    free(encoder.classes.items);
    arena_free(&encoder.memory);
    buffer_free(&encoder.message);
    buffer_free(&encoder.name);
    return ok && !out->failed;
}
