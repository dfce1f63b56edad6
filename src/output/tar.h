/* Writes a tar file to a sink. */
#ifndef OUTPUT_TAR_H
#define OUTPUT_TAR_H

#include "output/sink.h"

/* It must not move once it is open. Failures go to the error that it was opened with. */
struct tar {
    struct archive *archive;
    const struct sink *sink;
    struct error *error;
    int64_t time_s; /* of every member */
    bool failed;
};

/* Finish it even after a failure. */
bool tar_open(struct tar *tar, const struct sink *sink, int64_t time_s, struct error *error);

/* Starts a member. Write exactly `size` bytes to it. */
bool tar_begin_member(struct tar *tar, const char *name, uint64_t size);
bool tar_write(struct tar *tar, struct span bytes);

/* Ends the file if `ok`, and frees the writer. */
bool tar_finish(struct tar *tar, bool ok);

#endif
