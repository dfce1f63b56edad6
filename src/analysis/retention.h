/* What the classes and the single objects of a Java heap retain. */
#ifndef ANALYSIS_RETENTION_H
#define ANALYSIS_RETENTION_H

#include "profile/java_heap.h"

/* Of reachable objects. What one instance retains through another is counted once. */
struct class_sizes {
    int64_t instances;
    int64_t shallow_bytes;
    int64_t retained_bytes;
    int64_t native_bytes;
    int64_t retained_native_bytes;
};

/* All that would be freed, in the Java heap and outside it. */
static inline int64_t class_sizes_weight(const struct class_sizes *sizes)
{
    return (int64_t)java_add_sizes((uint64_t)sizes->retained_bytes,
                                   (uint64_t)sizes->retained_native_bytes);
}

/* The arrays of one class that belong to instances of another: the nearest of their dominators that
 * is no array. */
struct owned_arrays {
    struct owned_arrays_key {
        uint32_t array_class;
        uint32_t owner_class;
    } key;
    int64_t bytes;
};

/* Classes of one name are one class, whichever loader they came from. Zeroed, it is empty. */
struct retention {
    struct string_pool names;
    ARRAY(struct class_sizes) classes; /* numbered as `names` is */
    struct class_sizes total;
    struct table owned_arrays; /* only if asked for */
};

void retention_free(struct retention *retention);

/* Like every function here, false if memory runs out. */
bool retention_add(struct retention *retention, struct java_heap *heap, bool with_owned_arrays);

/* Loads each of the dumps in turn, and adds it. */
bool retention_add_dumps(struct retention *retention, const struct trace *trace,
                         uint32_t first_dump, uint32_t last_dump, bool with_owned_arrays,
                         struct error *error);

/* All zero for a class that has no reachable instance. */
struct class_sizes retention_of_class(const struct retention *retention, const char *name);

/* The same for the types whose set is not NO_INDEX, as one. The heap has its dominators. */
struct class_sizes retention_of_types(const struct java_heap *heap, const uint32_t *type_sets);

struct holder {
    uint32_t object;
    uint64_t id;
    const char *class_name; /* the trace's */
    int64_t retained_objects;
    struct class_sizes sizes;
};

typedef ARRAY(struct holder) holder_array;

/* Fills an empty array with the objects that retain most, of native memory or of the Java heap. The
 * largest comes first. `limit` is not 0. */
bool retention_find_holders(struct java_heap *heap, bool is_by_native, size_t limit,
                            holder_array *holders);

#endif
