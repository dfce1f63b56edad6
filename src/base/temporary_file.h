/* A file with no name, for what does not fit in memory. Nothing is left of it, however the process
 * ends. */
#ifndef BASE_TEMPORARY_FILE_H
#define BASE_TEMPORARY_FILE_H

#include <limits.h>

#include "base/error.h"
#include "base/span.h"

/* Zeroed, it is empty. The first write creates it. */
struct temporary_file {
    int descriptor;
    bool is_open;
    uint64_t size;
};

void temporary_file_free(struct temporary_file *file);

/* Makes the file under a name, for a library that opens files by their paths. The caller unlinks
 * `path` as soon as it can. */
bool temporary_file_open_named(struct temporary_file *file, char path[PATH_MAX],
                               struct error *error);

bool temporary_file_append(struct temporary_file *file, struct span bytes, struct error *error);

/* Reads exactly `size` bytes that were written before. Threads may read at once, also while one
 * appends. */
bool temporary_file_read(const struct temporary_file *file, uint64_t offset, void *out, size_t size,
                         struct error *error);

#endif
