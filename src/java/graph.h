/* The objects of one Java heap dump and the references between them, in flat arrays. Objects are
 * numbered in the order in which the dump first mentions them. java/builder.h makes a graph. */
#ifndef JAVA_GRAPH_H
#define JAVA_GRAPH_H

#include "base/string_pool.h"

/* A reference is an object's number and one of these marks, or none if it is strong. Null is
 * NO_INDEX, which has both. */
#define JAVA_SOFT (UINT32_C(1) << 30)
#define JAVA_WEAK (UINT32_C(1) << 31) /* or phantom, or a finalizer's */

#define JAVA_MAX_OBJECTS (JAVA_SOFT - 1)

/* A dump that has more is refused. Objects and null references count too. */
#define JAVA_MAX_REFERENCES (UINT32_MAX - 1)

static inline bool java_keeps_alive(uint32_t reference)
{
    return reference < JAVA_WEAK;
}

static inline uint32_t java_target(uint32_t reference)
{
    return reference & (JAVA_SOFT - 1);
}

/* Numbered as in ART's HeapGraphRoot. */
enum java_root_type {
    JAVA_ROOT_UNKNOWN,
    JAVA_ROOT_JNI_GLOBAL,
    JAVA_ROOT_JNI_LOCAL,
    JAVA_ROOT_JAVA_FRAME,
    JAVA_ROOT_NATIVE_STACK,
    JAVA_ROOT_STICKY_CLASS,
    JAVA_ROOT_THREAD_BLOCK,
    JAVA_ROOT_MONITOR_USED,
    JAVA_ROOT_THREAD_OBJECT,
    JAVA_ROOT_INTERNED_STRING,
    JAVA_ROOT_FINALIZING,
    JAVA_ROOT_DEBUGGER,
    JAVA_ROOT_REFERENCE_CLEANUP,
    JAVA_ROOT_VM_INTERNAL,
    JAVA_ROOT_JNI_MONITOR,
    JAVA_NO_ROOT,
};

enum java_type_kind {
    JAVA_KIND_PLAIN,
    JAVA_KIND_UNNAMED_REFERENCES, /* an array or a string: the type's fields name none of them */
    JAVA_KIND_SOFT_REFERENCE,
    JAVA_KIND_WEAK_REFERENCE,
    JAVA_KIND_COUNT,
};

/* Type 0 is that of the objects that a dump mentions but does not hold. Nothing refers to them. */
enum {
    JAVA_MISSING_TYPE = 0
};

/* A class object, which holds the statics of class X, has the type "java.lang.Class<X>". */
struct java_type {
    const char *name;
    const char *location; /* the file that it was loaded from, or "" */
    uint64_t object_size; /* of an object that states no size */
    enum java_type_kind kind;
    uint32_t superclass;  /* NO_INDEX if it has none */
    uint32_t first_field; /* its own reference fields, in field_lists */
    uint32_t field_count;
    uint32_t inherits_from; /* the nearest superclass that has fields, or NO_INDEX */
};

struct java_field {
    const char *owner; /* the class that declares it, or "" */
    const char *name;
};

/* A size of this value stands for the object's entry in large_sizes. */
#define JAVA_LARGE_SIZE UINT32_MAX

struct java_object {
    uint32_t type;
    uint32_t size;
    uint32_t first_reference;
    uint32_t reference_count;
};

struct java_root {
    uint32_t object;
    uint32_t type;
};

/* A size that only a few objects have. */
struct java_size {
    uint32_t key; /* the object */
    uint64_t bytes;
};

/* JAVA_GRAPH_EMPTY starts one. */
struct java_graph {
    ARRAY(struct java_object) objects;
    ARRAY(uint64_t) ids; /* by object, as the dump has them; empty unless they were asked for */
    /* An object's references follow one entry that says where their fields start in field_lists.
     * That entry, or one in the list, is NO_INDEX where the object's type names the fields. */
    index_array references;
    index_array field_lists;
    ARRAY(struct java_root) roots; /* each object once, in the dump's order */
    ARRAY(struct java_type) types;
    ARRAY(struct java_field) fields;
    struct table large_sizes;
    struct table registry_sizes; /* the `size` of each NativeAllocationRegistry */
    struct table native_sizes;   /* what the object's cleaners will free */
    struct string_pool text;     /* owns the names, unless they are borrowed */
};

#define JAVA_GRAPH_EMPTY                                               \
    ((struct java_graph){.large_sizes = TABLE_OF(struct java_size),    \
                         .registry_sizes = TABLE_OF(struct java_size), \
                         .native_sizes = TABLE_OF(struct java_size)})

/* Leaves it empty. */
void java_graph_free(struct java_graph *graph);

/* 0 if the table has no size for the object. */
static inline uint64_t java_size_in(const struct table *sizes, uint32_t object)
{
    const struct java_size *size = sizes->count > 0 ? table_find(sizes, &object) : NULL;
    return size ? size->bytes : 0;
}

static inline uint64_t java_shallow_size(const struct java_graph *graph, uint32_t object)
{
    uint32_t size = graph->objects.items[object].size;
    return size == JAVA_LARGE_SIZE ? java_size_in(&graph->large_sizes, object) : size;
}

/* False if memory runs out. */
bool java_set_shallow_size(struct java_graph *graph, uint32_t object, uint64_t bytes);
bool java_set_size_in(struct table *sizes, uint32_t object, uint64_t bytes);

/* Sizes come from the dump, so their sums stop at INT64_MAX, which `sum` must not be above. */
static inline uint64_t java_add_sizes(uint64_t sum, uint64_t bytes)
{
    return bytes > INT64_MAX - sum ? INT64_MAX : sum + bytes;
}

static inline const struct java_type *java_type_of(const struct java_graph *graph, uint32_t object)
{
    return &graph->types.items[graph->objects.items[object].type];
}

static inline const uint32_t *java_references(const struct java_graph *graph, uint32_t object)
{
    return &graph->references.items[graph->objects.items[object].first_reference];
}

/* Steps through the fields of an object's references, one for each reference. */
struct java_field_cursor {
    const uint32_t *listed; /* NULL if the object has no list of its own */
    uint32_t type;
    uint32_t place;
};

struct java_field_cursor java_fields_of(const struct java_graph *graph, uint32_t object);

/* NO_INDEX if the reference has no field, as in an array. */
uint32_t java_next_field(const struct java_graph *graph, struct java_field_cursor *cursor);

/* The field of the object's reference at this position. */
uint32_t java_field_at(const struct java_graph *graph, uint32_t object, uint32_t position);

/* Each object's java_root_type, for the caller to free. NULL if memory runs out. */
uint8_t *java_root_types(const struct java_graph *graph);

/* Such as "ROOT_JNI_GLOBAL"; "" for JAVA_NO_ROOT. */
const char *java_root_name(enum java_root_type type);

/* JAVA_NO_ROOT if no type has that name. */
enum java_root_type java_root_named(const char *name);

/* The X of "java.lang.Class<X>". `data` is NULL for any other name. */
struct span java_described_class(const char *type_name);

bool java_is_array(const char *type_name);

#endif
