/* Reads protobuf descriptors into a schema. After a failure, the schema is sound and holds what
 * came before the fault. */
#ifndef TIMELINE_DESCRIPTOR_H
#define TIMELINE_DESCRIPTOR_H

#include "timeline/schema.h"

/* trace_to_text-timeline(7) states these. */
enum {
    DESCRIPTOR_MAX_BYTES = 16 << 20,
    DESCRIPTOR_MAX_DEPTH = 32
};

/* Adds the messages of proto/. */
bool descriptor_add_built_in(struct schema *schema, struct error *error);

/* Adds a FileDescriptorSet. */
bool descriptor_add_set(struct schema *schema, struct span set, enum schema_origin origin,
                        struct error *error);

/* Adds a DescriptorProto as the type of a new field of `owner`, which takes the message's name. */
bool descriptor_add_event(struct schema *schema, uint32_t owner, uint64_t number,
                          struct span message, struct error *error);

#endif
