/* The packet form of a map: a DeobfuscationMapping message. */
#include "base/arena.h"
#include "symbols/frame_table.h"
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

/* Leaves `mapped` without a name if the message is malformed. */
static bool decode_class(struct span message, struct r8_class *mapped)
{
    mapped->obfuscated = (struct span){0};
    mapped->methods.count = 0;
    ObfuscatedClass names = {0};
    if (!wire_decode(message, ObfuscatedClass_fields, &names))
        return true;
    struct cursor cursor = cursor_over(message);
    for (struct span bytes; cursor_find(&cursor, ObfuscatedClass_obfuscated_methods_tag, &bytes);) {
        ObfuscatedMember method = {0};
        if (!wire_decode(bytes, ObfuscatedMember_fields, &method))
            return true;
        if (method.deobfuscated_name.size > 0 && !array_append(&mapped->methods, method))
            return false;
    }
    mapped->obfuscated = names.obfuscated_name;
    mapped->original = names.deobfuscated_name;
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

/* Appends the member under the name that the encoder holds, and clears that. */
static void encode_member(struct map_encoder *encoder, uint32_t field_number,
                          ObfuscatedMember member)
{
    member.deobfuscated_name = buffer_span(&encoder->name);
    wire_append_message(&encoder->message, field_number, ObfuscatedMember_fields, &member);
    encoder->name.size = 0;
}

/* A heap graph does not give a field's type, so fields that share a name are alternatives. */
static void encode_fields(struct map_encoder *encoder, const member_array *fields)
{
    for (size_t i = 0; i < fields->count; i++) {
        const ObfuscatedMember *field = &fields->items[i];
        buffer_append(&encoder->name, field->deobfuscated_name.data, field->deobfuscated_name.size);
        if (i + 1 < fields->count && span_equals(field->obfuscated_name, field[1].obfuscated_name))
            buffer_append_text(&encoder->name, ALTERNATIVES_SEPARATOR);
        else
            encode_member(encoder, ObfuscatedClass_obfuscated_members_tag, *field);
    }
}

static bool encode_class(void *context, const struct r8_class *mapped)
{
    struct map_encoder *encoder = context;
    struct buffer *message = &encoder->message;
    message->size = 0;
    wire_append_bytes(message, ObfuscatedClass_obfuscated_name_tag, mapped->obfuscated);
    wire_append_bytes(message, ObfuscatedClass_deobfuscated_name_tag, mapped->original);
    encode_fields(encoder, &mapped->fields);
    for (size_t i = 0; i < mapped->methods.count; i++) {
        r8_append_method_name(&encoder->name, mapped, &mapped->methods.items[i]);
        encode_member(encoder, ObfuscatedClass_obfuscated_methods_tag, mapped->methods.items[i]);
    }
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

bool r8_encode_file(struct buffer *out, const char *path, struct error *error)
{
    struct map_encoder encoder = {0};
    bool ok = r8_read_file(path, encode_class, &encoder, error);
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
