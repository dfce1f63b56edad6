/* The classes that an HPROF file needs for a Java graph. HPROF gives a class one size and one list
 * of fields, where a heap graph may give each object its own. So a class gets every field that one
 * of its instances uses, and the size of the smallest. */
#ifndef OUTPUT_HPROF_LAYOUT_H
#define OUTPUT_HPROF_LAYOUT_H

#include "base/error.h"
#include "java/graph.h"

enum {
    HPROF_ID_BYTES = 4, /* as on Android, so that an array's size gives its length */
};

enum hprof_shape {
    SHAPE_INSTANCE,
    SHAPE_OBJECT_ARRAY,
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_CLASS_OBJECT, /* such a type is not written as a class */
};

/* Its own values are the references, then these if it has them: the extra bytes, the registry's
 * size and the padding. */
struct written_class {
    struct span name;
    enum hprof_shape shape;
    unsigned element_type;
    uint32_t object;     /* its class object, or NO_INDEX */
    uint32_t superclass; /* or NO_INDEX */
    uint64_t least_size;
    uint64_t most_size;
    bool has_instances;
    bool has_registry_size;
    uint32_t first_field; /* in the layout's fields */
    uint32_t field_count;
    uint32_t padding_bytes; /* for readers that add up the fields to get a size */
    uint32_t own_bytes;
    uint32_t value_bytes; /* with those of its superclasses; 0 until they are known */
};

/* A class's instances differ in size, so the larger refer to an array for the rest. */
static inline bool written_class_has_extra(const struct written_class *class)
{
    return class->shape == SHAPE_INSTANCE && class->most_size > class->least_size;
}

struct hprof_layout {
    const struct java_graph *graph;
    ARRAY(struct written_class) classes; /* one for each type, and then the made-up ones */
    index_array fields;                  /* the graph's, or NO_INDEX */
    struct table slots;
    struct field_use *uses; /* by field, and then one for NO_INDEX */
    uint32_t round;
    bool arrays_have_headers;
};

/* Free it even after a failure. */
bool hprof_layout_make(struct hprof_layout *layout, const struct java_graph *graph,
                       struct error *error);
void hprof_layout_free(struct hprof_layout *layout);

/* Steps through the places of an instance's references among its values. */
struct slot_cursor {
    uint32_t type;
    struct java_field_cursor fields;
};

struct slot_cursor hprof_layout_slots(struct hprof_layout *layout, uint32_t object);
uint32_t hprof_layout_next_offset(struct hprof_layout *layout, struct slot_cursor *cursor);

/* What an array takes beside its elements, which are this wide. */
static inline uint32_t hprof_layout_array_header(const struct hprof_layout *layout, unsigned width)
{
    return !layout->arrays_have_headers ? 0 : width == 8 ? 16 : 12;
}

#endif
