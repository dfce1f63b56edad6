/* The schema of a trace: what is built in, what the user gives, and what the trace says of itself.
 */
#ifndef TIMELINE_TRACE_SCHEMA_H
#define TIMELINE_TRACE_SCHEMA_H

#include "base/warnings.h"
#include "timeline/schema.h"

struct trace_schema {
    struct schema schema;
    uint32_t packet_type;
    uint32_t ftrace_event_type;
    uint32_t track_event_type;
    struct table seen; /* traces repeat their descriptors */
    bool has_warned;
};

/* Starts with the built-in messages. Free it even after a failure. */
bool trace_schema_init(struct trace_schema *schema, struct error *error);
void trace_schema_free(struct trace_schema *schema);

/* Adds a FileDescriptorSet, and refuses one that says nothing of traces. */
bool trace_schema_add_user_set(struct trace_schema *schema, struct span set, struct error *error);

/* A descriptor inside a trace. */
struct embedded_descriptor {
    enum {
        EMBEDDED_EXTENSIONS, /* an ExtensionDescriptor */
        EMBEDDED_EVENT       /* a GenericEventDescriptor */
    } kind;
    struct span bytes;
};

/* Whether adding it would change anything. */
bool trace_schema_lacks(const struct trace_schema *schema, struct embedded_descriptor descriptor);

/* A faulty one only earns a warning. False if memory runs out. */
bool trace_schema_add(struct trace_schema *schema, struct embedded_descriptor descriptor,
                      struct warnings *warnings);

#endif
