/* Builds the profiles of a selection. It reads the store, so one thread at a time may use it. */
#ifndef PROFILE_BUILDER_H
#define PROFILE_BUILDER_H

#include "profile/heap_replay.h"
#include "profile/selection.h"

struct builder {
    const struct selection *selection;
    struct heap_replay replay;
    index_array final_dumps; /* by heap, the last dump that is selected */
};

/* False if memory runs out. Free the builder even then. */
bool builder_init(struct builder *builder, const struct selection *selection);
void builder_free(struct builder *builder);

/* Fills a zeroed profile, which the caller frees even after a failure. A heap's dumps are built
 * fastest in rising order. */
bool builder_build(struct builder *builder, const struct choice *choice, struct profile *profile,
                   struct error *error);

/* Adds the nodes of one Java dump, and a sample for each, to a profile that has its trace. */
bool builder_add_java_tree(const struct dump *dump, struct profile *profile, struct error *error);

#endif
