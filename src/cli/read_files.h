/* The files that this run reads, so that no output replaces one. They are known by their inodes,
 * which covers every name and link. cli/output.c asks here before it writes and before it renames.
 */
#ifndef CLI_READ_FILES_H
#define CLI_READ_FILES_H

#include <sys/stat.h>

#include "cli/call.h"

enum read_as {
    NOT_READ,
    READ_AS_TRACE,
    READ_AS_OTHER, /* a database, a map, symbols, a descriptor */
};

/* Like the next two, false if memory runs out. NULL or "-" is standard input. */
bool read_files_add_trace(const char *path);
bool read_files_add(const char *path);

/* Adds the files that any option names, or the environment in its place. */
bool read_files_add_options(const struct call *call, const struct t2p_options *options);

enum read_as read_files_find(const struct stat *file);

/* Symbol files are found by searching, and lead to others, as to a .dwo. Nothing that this program
 * writes looks like one, so they are known by their first bytes or their names. */
bool read_files_may_search(const char *path);

void read_files_free(void);

#endif
