/* Where a writer's bytes go. */
#ifndef OUTPUT_SINK_H
#define OUTPUT_SINK_H

#include "base/buffer.h"

struct sink {
    t2p_write_fn *write;
    void *context;
    const char *name; /* for messages */
};

bool sink_write(const struct sink *sink, struct span bytes, struct error *error);

/* Writes the buffer and empties it. Fails if building it ran out of memory. */
bool sink_drain(const struct sink *sink, struct buffer *buffer, struct error *error);

/* The same, but only once the buffer is worth a system call. */
bool sink_drain_if_full(const struct sink *sink, struct buffer *buffer, struct error *error);

/* A t2p_write_fn whose context points to a file descriptor. */
int sink_write_descriptor(void *descriptor, const void *data, size_t size);

#endif
