/* Decodes the objects, roots, types and names of HeapGraph packets into a Java graph. */
#ifndef IMPORT_PERFETTO_HEAP_GRAPH_ENTRIES_H
#define IMPORT_PERFETTO_HEAP_GRAPH_ENTRIES_H

#include "import/perfetto/id_map.h"
#include "java/builder.h"

struct importer;

struct field_list {
    uint32_t start; /* in the graph's field_lists */
    uint32_t count;
};

enum {
    RECENT_FIELD_LISTS = 1024
};

/* All ids belong to one graph. */
struct graph_entries {
    struct java_builder builder;
    struct id_map types;
    struct id_map fields;
    struct id_map locations;          /* to the graph's text */
    ARRAY(uint64_t) type_locations;   /* each type's location id plus 1, or 0 */
    struct string_pool encoded_lists; /* objects that list their fields mostly list the same */
    ARRAY(struct field_list) lists;   /* by encoded list */
    uint32_t recent_lists[RECENT_FIELD_LISTS]; /* guesses, which spare a list the hashing */
    uint32_t runtime_field;                    /* NO_INDEX until it is needed */
    uint64_t last_object_id;
    uint64_t heap_type;
};

/* They must be zeroed. Free them even after a failure. */
bool graph_entries_init(struct importer *importer, struct graph_entries *entries);
void graph_entries_free(struct graph_entries *entries);

/* Objects and roots are skipped unless `takes_objects`. */
bool graph_entries_add(struct importer *importer, struct graph_entries *entries,
                       struct span message, bool takes_objects);

/* Afterwards builder.graph is whole. */
bool graph_entries_finish(struct importer *importer, struct graph_entries *entries);

#endif
