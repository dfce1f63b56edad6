/* Turns a stream of bytes into packets, in one pass: opens containers and compressed packets,
 * steps over damage, and names what it was given if that is not a trace. */
#ifndef TRACE_READER_H
#define TRACE_READER_H

#include "base/error.h"
#include "trace/packet.h"
#include "trace/stream.h"

/* Where the input comes from. A `view` spares the copy of bytes that are only skipped. */
struct byte_input {
    t2p_read_fn *read;
    void *context;
    view_fn *view; /* used in place of `read`, unless it is NULL */
};

/* A file that is no container: the input itself, its unpacked data, or a member of an archive. */
struct input_file {
    struct stream *stream;
    const struct place *place; /* these two are for the functions of trace/damage.h */
    struct damage_log *damage;
};

/* Whatever the reader finds goes here, in order. A callback that returns false ends the read;
 * it describes its failure in the error that was given to trace_read. */
struct packet_sink {
    /* A new trace begins: the input itself, or a member of an archive. Sequence ids of different
     * traces are unrelated. */
    bool (*begin_trace)(void *context);
    /* Never a compressed packet: those are replaced by the packets they hold. */
    bool (*packet)(void *context, const struct packet *packet);
    /* Bytes were lost here. `warning` is one line of valid UTF-8, with the byte offset, the
     * amount and what may be missing. After the first few it is NULL, and a last warning at the
     * end sums up the rest. */
    bool (*damage)(void *context, const char *warning);
    void *context;

    /* If it is not NULL, it is offered each file first, and sets `*is_taken` if it has read it as
     * another format. Otherwise it consumes nothing. */
    bool (*file)(void *file_context, const struct input_file *file, bool *is_taken);
    void *file_context;
};

/* On failure, nothing that the sink has been given can be trusted. */
bool trace_read(struct byte_input bytes, const struct packet_sink *sink, struct error *error);

#endif
