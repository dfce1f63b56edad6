/* R8 and ProGuard maps. A map can be hundreds of megabytes, so it is never held whole: the
 * readers of its two forms, the text file and the trace packet, pass on one class at a time. */
#ifndef SYMBOLS_R8_MAP_H
#define SYMBOLS_R8_MAP_H

#include "base/array.h"
#include "base/warnings.h"
#include "symbols/text_file.h"
#include "trace.pb.h"

#define R8_EMPTY_MAP_WARNING "the map %s lists no class, so it renames nothing"
#define R8_FOREIGN_MAP_WARNING                                                                   \
    "the map %s renamed nothing: it knows none of the trace's names; give the map of the build " \
    "that ran"

typedef ARRAY(ObfuscatedMember) member_array;

struct r8_class {
    struct span obfuscated;
    struct span original;
    struct span source_file; /* absent if the map does not tell */
    /* Sorted by obfuscated name. A heap graph does not give a field's type, so fields that share a
     * name are one entry, whose original name lists them as alternatives. */
    member_array fields;
    /* In the map's order, so an inline chain runs from the innermost method outwards. An
     * original name with no dot is relative to this class. */
    member_array methods;
};

/* The class lasts until the function returns. */
typedef bool r8_class_fn(void *context, const struct r8_class *mapped);

bool r8_read_text(struct text_file *file, r8_class_fn *take, void *context,
                  struct warnings *warnings, struct error *error);
bool r8_read_file(const char *path, r8_class_fn *take, void *context, struct warnings *warnings,
                  struct error *error);

/* Reads a DeobfuscationMapping message, passing over the classes that are malformed and
 * setting `damaged` if there are any. */
bool r8_read_packet(struct span message, r8_class_fn *take, void *context, bool *damaged);

/* Appends a method's original name, with its class. */
void r8_append_method_name(struct buffer *out, const struct r8_class *mapped,
                           const ObfuscatedMember *method);

/* Appends the map file as a DeobfuscationMapping message that names no package. */
bool r8_encode_file(struct buffer *out, const char *path, struct warnings *warnings,
                    struct error *error);

/* For qsort: byte by byte, a prefix first. */
int compare_names(struct span a, struct span b);

void r8_sort_fields(member_array *fields);

static inline bool r8_has_range(const ObfuscatedMember *method)
{
    return method->has_obfuscated_line_start || method->has_obfuscated_line_end;
}

#endif
