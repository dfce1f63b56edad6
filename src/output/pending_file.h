/* A file that appears whole or not at all. It is written under a hidden name beside its own. */
#ifndef OUTPUT_PENDING_FILE_H
#define OUTPUT_PENDING_FILE_H

#include "base/array.h"
#include "output/sink.h"

/* Zeroed, there is none. */
struct pending_file {
    char *path;
    char *temporary_path; /* NULL when nothing is on disk under it */
    char *earlier_path;   /* once it is committed, the hidden name of the file that it replaced */
    int descriptor;
    bool is_open;
    bool is_committed;
};

typedef ARRAY(struct pending_file) pending_files;

/* Replaces only a regular file that is not write-protected, and takes over its mode and, where it
 * may, its owner. Free the file even after a failure. */
bool pending_file_create(struct pending_file *file, const char *path, struct error *error);

/* Valid while the file is open and does not move. */
struct sink pending_file_sink(struct pending_file *file);

/* Some file systems report a full disk only now. */
bool pending_file_close(struct pending_file *file, struct error *error);

/* Closes the file and gives it its name, in place of any file that has it. That file is kept
 * until this one is freed. */
bool pending_file_commit(struct pending_file *file, struct error *error);

/* Takes back a commit, if there was one. A signal handler may call it. */
void pending_file_undo(struct pending_file *file);

/* Removes the file unless it was committed. */
void pending_file_free(struct pending_file *file);

/* Frees them all, after taking their commits back unless they `stay`. */
void pending_files_settle(pending_files *files, bool stay);

#endif
