/* Reads the packets of a Java heap graph into flat arrays, for the walk needs random access. */
#ifndef IMPORT_PERFETTO_JAVA_GRAPH_H
#define IMPORT_PERFETTO_JAVA_GRAPH_H

#include "base/wire.h"
#include "base/workers.h"
#include "import/perfetto/address_ranks.h"
#include "import/perfetto/clocks.h"
#include "import/perfetto/id_map.h"
#include "trace/packet.h"

struct importer;

/* The few fields whose names matter. */
enum java_field {
    FIELD_REFERENT,
    FIELD_CLEANER_NEXT,
    FIELD_CLEANER_THUNK,
    FIELD_THUNK_REGISTRY,
    FIELD_OTHER,
};

/* Values of `reference_fields` that are no field's number. */
#define FIELD_FROM_TYPE NO_INDEX /* since Android 12, the type lists the fields */
#define FIELD_OF_RUNTIME (NO_INDEX - 1)

/* Objects are numbered by rank: the order in which the trace first mentions them. */
struct java_object {
    uint64_t size;
    uint32_t type;
    uint32_t first_reference;
    uint32_t reference_count;
    bool is_defined;
    uint8_t root_type; /* JAVA_NO_ROOT, until the walk sets it */
};

struct java_type {
    uint32_t name; /* an index into importer.strings */
    bool has_location;
    uint64_t location_id;
    uint64_t object_size;
    uint64_t kind;
    bool has_superclass;
    uint32_t superclass;
    uint32_t first_field; /* in type_fields */
    uint32_t field_count;

    /* Where each known field stands among an object's references; see java_fields.h. */
    enum {
        POSITIONS_UNKNOWN,
        POSITIONS_PENDING,
        POSITIONS_KNOWN
    } positions_state;
    uint64_t positions[FIELD_OTHER];
};

struct java_root {
    uint64_t id; /* the object's id in the trace, until the graph is finished; then its rank */
    uint32_t type;
};

/* A number that only a few objects have, by their rank. */
struct java_size {
    uint32_t key;
    uint64_t bytes;
};

struct unranked_object {
    struct java_object object;
    uint64_t registry_size;
};

/* Objects as they were read, whose ids are yet to become ranks. */
struct object_batch {
    ARRAY(struct unranked_object) objects;
    ARRAY(uint64_t) ids;    /* each object's own, then those of its references that are not null */
    index_array references; /* NO_INDEX for null, and otherwise 0 */
};

struct java_graph {
    bool has_owner; /* the first object or root fixes the process and the time */
    uint32_t pid;
    uint32_t process;
    struct moment time;
    uint64_t next_index;
    bool has_gap;
    bool has_strays; /* objects of another process or time, which were dropped */

    /* Ranking waits for memory and reading does not, so one batch is ranked on a worker while the
     * next is read. Until the graph is finished, these members are the ranker's. */
    struct background_thread ranker;
    struct object_batch ranked_batch;
    index_array batch_ranks;
    struct address_ranks ranks; /* of object ids */
    ARRAY(struct java_object) objects;
    index_array references; /* ranks; NO_INDEX for null */
    struct table registry_sizes;

    struct object_batch batch;
    index_array reference_fields; /* beside `references` */
    ARRAY(struct java_root) roots;
    ARRAY(struct java_root) image_roots; /* the zygote's and the boot image's objects */

    struct id_map type_numbers;
    ARRAY(struct java_type) types;
    index_array type_fields;
    struct id_map field_numbers;
    struct id_map known_fields; /* from a field's number to a java_field */
    struct id_map locations;

    uint64_t last_object_id;
    uint64_t heap_type;
};

static inline bool java_graph_find_type(struct java_graph *graph, uint64_t id, uint32_t *type)
{
    *type = id_map_number(&graph->type_numbers, id);
    return *type != NO_INDEX && array_extend_to(&graph->types, (size_t)*type + 1);
}

/* Appends the numbers of the fields that a repeated field of `message` lists. */
static inline bool java_graph_add_field_numbers(struct java_graph *graph, struct wire_numbers ids,
                                                index_array *out)
{
    for (uint64_t id; wire_next_number(&ids, &id);) {
        uint32_t field = id_map_number(&graph->field_numbers, id);
        if (field == NO_INDEX || !array_append(out, field))
            return false;
    }
    return true;
}

void java_graph_destroy(struct java_graph *graph);

/* `*graph` is a sequence's open graph, or NULL. The packet may open one, and may finish it. */
bool java_graph_add_packet(struct importer *importer, struct java_graph **graph,
                           const struct packet *packet, struct moment time);

enum graph_end {
    GRAPH_ENDED,    /* by its last packet */
    GRAPH_LOST_END, /* by the start of the next graph */
    GRAPH_CUT_OFF,  /* by the end of the trace */
};

/* Stores the tree of the open graph, if there is one, and frees it. */
bool java_graph_finish(struct importer *importer, struct java_graph **graph, enum graph_end end);

#endif
