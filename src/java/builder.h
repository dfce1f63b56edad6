/* Makes a graph from a dump's objects, roots, types and fields, which may come in any order and
 * may name each other before they come. Turning ids into numbers waits for memory and reading does
 * not, so one batch of objects is numbered on another thread while the next is read.
 *
 * Every function returns false on failure, which is then in the builder's error. */
#ifndef JAVA_BUILDER_H
#define JAVA_BUILDER_H

#include "base/workers.h"
#include "java/graph.h"
#include "java/object_numbers.h"

struct java_new_object {
    uint32_t type;
    uint32_t size;
    uint32_t reference_count;
    uint32_t field_list;
};

struct java_batch {
    ARRAY(struct java_new_object) objects;
    ARRAY(uint64_t) ids; /* each object's own, then those of its references; 0 for null */
};

/* What can be said of an object apart from its own record. */
enum java_fact_kind {
    JAVA_FACT_ROOT,      /* the value is a java_root_type */
    JAVA_FACT_LATE_ROOT, /* the same, but it yields to the other roots */
    JAVA_FACT_SHALLOW_SIZE,
    JAVA_FACT_REGISTRY_SIZE,
    JAVA_FACT_NATIVE_SIZE,
    JAVA_FACT_CLASS_OF, /* of these two, the value is the type that it describes or has loaded */
    JAVA_FACT_LOADER_OF,
};

struct java_fact {
    uint64_t id;
    uint64_t value;
    enum java_fact_kind kind;
};

/* It must not move. */
struct java_builder {
    /* Importers fill in its types, fields and field lists. The rest is the numberer's until the
     * graph is finished. */
    struct java_graph graph;
    struct workers *workers;
    struct error *error;
    struct java_batch batch;
    ARRAY(struct java_fact) facts;

    /* Keeps what the two threads write out of one cache line. */
    char gap[64];
    struct background_thread numberer;
    struct java_batch numbered_batch;
    struct object_numbers numbers;
};

/* Free it even after a failure. */
bool java_builder_init(struct java_builder *builder, struct workers *workers, struct error *error);
void java_builder_free(struct java_builder *builder);

/* The graph's own copy of a name, repaired to UTF-8. NULL if memory runs out. */
const char *java_builder_text(struct java_builder *builder, struct span bytes);

/* These add one that has no name yet. */
bool java_builder_add_type(struct java_builder *builder, uint32_t *type);
bool java_builder_add_field(struct java_builder *builder, uint32_t *field);

/* Names a field from "declaring.Class.field", or from "field" and its `owner`. */
bool java_builder_name_field(struct java_builder *builder, uint32_t field, struct span owner,
                             struct span name);

bool java_builder_add_fact(struct java_builder *builder, enum java_fact_kind kind, uint64_t id,
                           uint64_t value);

/* Room for `count` ids after those that the batch has, or NULL. To add an object, append its id and
 * then its references to the batch's ids, and end it. */
static inline uint64_t *java_builder_room(struct java_builder *builder, size_t count)
{
    struct java_batch *batch = &builder->batch;
    return array_reserve(&batch->ids, count) ? batch->ids.items + batch->ids.count : NULL;
}

bool java_builder_flush(struct java_builder *builder);

/* The object is the last `reference_count` ids and the one before, which is not 0. A size of 0 is
 * the type's. `field_list` is NO_INDEX if the type names the fields. */
static inline bool java_builder_end_object(struct java_builder *builder, uint32_t type,
                                           uint64_t size, size_t reference_count,
                                           uint32_t field_list)
{
    enum {
        BATCH_IDS = 48 * 1024
    };
    struct java_batch *batch = &builder->batch;
    if (size >= JAVA_LARGE_SIZE &&
        !java_builder_add_fact(builder, JAVA_FACT_SHALLOW_SIZE,
                               batch->ids.items[batch->ids.count - reference_count - 1], size))
        return false;
    struct java_new_object object = {type, (uint32_t)size, (uint32_t)reference_count, field_list};
    return array_append(&batch->objects, object) &&
           (batch->ids.count < BATCH_IDS || java_builder_flush(builder));
}

/* Afterwards builder.graph is whole. Only with `keeps_ids` does it have the objects' ids. */
bool java_builder_finish(struct java_builder *builder, bool keeps_ids);

#endif
