/* Visits every regular file at or under some paths, on all cores. Symbolic links are followed,
 * and each folder is entered once. */
#ifndef SYMBOLS_FILE_WALK_H
#define SYMBOLS_FILE_WALK_H

#include "base/warnings.h"
#include "base/workers.h"

struct file_walk {
    struct workers *workers;
    struct warnings *warnings; /* of paths and folders that cannot be read */
    /* Called on several threads at once. `order` numbers the files the same way on every run.
     * A file that `is_empty` must not be read: those of /proc claim to be, and could block. A
     * broken link is visited too. False if memory runs out. */
    bool (*visit)(void *context, const char *path, bool is_empty, size_t order);
    void *context;
    size_t next_order;
};

bool walk_trees(struct file_walk *walk, const char *const *paths, size_t count,
                struct error *error);

/* Passes over the paths that are missing or are folders. */
bool walk_files(struct file_walk *walk, const struct string_pool *paths, struct error *error);

/* Warns that a path given for symbols leads nowhere, if it does not. */
bool warn_if_missing(const char *path, struct warnings *warnings);

#endif
