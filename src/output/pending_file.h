/* A file that appears whole or not at all. It is written under a hidden name beside its own. */
#ifndef OUTPUT_PENDING_FILE_H
#define OUTPUT_PENDING_FILE_H

#include "output/sink.h"

/* Zeroed, there is none. */
struct pending_file {
    char *path;
    char *temporary_path; /* NULL when nothing is on disk under it */
    int descriptor;
    bool is_open;
};

/* Free the file even after a failure. */
bool pending_file_create(struct pending_file *file, const char *path, struct error *error);

/* Valid while the file is open and does not move. */
struct sink pending_file_sink(struct pending_file *file);

/* Some file systems report a full disk only now. */
bool pending_file_close(struct pending_file *file, struct error *error);

/* Closes the file and gives it its name, in place of any file that has it. */
bool pending_file_commit(struct pending_file *file, struct error *error);

/* Removes the file unless it was committed. */
void pending_file_free(struct pending_file *file);

#endif
