/* The file that a command reads. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include <string.h>

#include "trace/reader.h"

struct input {
    const char *name; /* for messages */
    int descriptor;
    uint64_t size; /* 0 if unknown */
    uint64_t bytes_read;
    bool is_database;      /* an SQLite file, given by its path */
    uint8_t *mapping;      /* NULL unless input_bytes made one */
    size_t released_bytes; /* at its start, which no longer count as memory in use */
};

/* NULL or "-" is standard input, which may not be a terminal. Close it even after a failure. */
bool input_open(struct input *input, const char *path, struct error *error);
void input_close(struct input *input);

/* Refuses a database, for a command that copies the trace's packets. */
bool input_check_has_packets(const struct input *input, struct error *error);

/* A t2p_read_fn that shows progress. */
ptrdiff_t input_read(void *context, void *buffer, size_t size);

/* All of the input, for trace_read, with progress. A large file is mapped. */
struct byte_input input_bytes(struct input *input);

static inline bool is_standard_stream(const char *path)
{
    return !path || strcmp(path, "-") == 0;
}

#endif
