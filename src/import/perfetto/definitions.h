/* The intern tables of one epoch: what its iids stand for. An entry is resolved to a row of the
 * store when it arrives. One that refers to something not yet defined is kept as it came. */
#ifndef IMPORT_PERFETTO_DEFINITIONS_H
#define IMPORT_PERFETTO_DEFINITIONS_H

#include "base/arena.h"
#include "import/perfetto/id_map.h"

struct importer;

/* Each kind refers only to kinds before it. */
enum definition_kind {
    DEFINED_FUNCTION_NAME,
    DEFINED_BUILD_ID,
    DEFINED_MAPPING_PATH,
    DEFINED_SOURCE_PATH,
    DEFINED_TASK,
    DEFINED_EXECUTION,
    DEFINED_COUNTER,
    DEFINED_MAPPING,
    DEFINED_FRAME,
    DEFINED_CALLSTACK,
    DEFINITION_KINDS,
};

/* In place of the id of a callstack that is defined, but has no frames. */
#define EMPTY_CALLSTACK ((uint32_t)INT32_MAX)

/* Zeroed, it is empty. */
struct definitions {
    bool is_android_10; /* the tables inside ProfilePacket, which have one table of strings */
    /* By kind. NULL until the first entry, since most sequences never have one. */
    struct id_map *ids;
    ARRAY(struct span) unresolved;
    struct arena unresolved_bytes;
};

/* Leaves the tables empty and usable. */
void definitions_clear(struct definitions *definitions);

/* Adds the entries of an InternedData message, or of Android 10's ProfilePacket. The first entry
 * for an iid wins. */
bool definitions_add(struct importer *importer, struct definitions *definitions,
                     struct span message);

/* Whether InternedData gives a known iid another meaning, as only a new epoch may. */
bool definitions_contradicted(struct importer *importer, struct definitions *definitions,
                              struct span message, bool *contradicted);

/* The store's id for a callstack that is resolved already, or NO_INDEX. */
uint32_t definitions_callstack(const struct definitions *definitions, uint64_t iid);

/* The same once the epoch is over, when whatever is still missing is missing for good. */
bool definitions_final_callstack(struct importer *importer, struct definitions *definitions,
                                 uint64_t iid, uint32_t *id);

/* A task, an execution context or a counter, as its message. Absent if the iid is not defined. */
struct span definitions_message(const struct importer *importer,
                                const struct definitions *definitions, enum definition_kind kind,
                                uint64_t iid);

#endif
