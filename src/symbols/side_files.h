/* The ELF files that the search met and that are not programs or libraries. Some hold a part of a
 * library's debug data: .dwo and .dwp files, objects of -gsplit-dwarf=single, and what dwz shares.
 * They have no build id of a mapping, so they are found by name and checked when they are read. */
#ifndef SYMBOLS_SIDE_FILES_H
#define SYMBOLS_SIDE_FILES_H

#include "base/arena.h"
#include "base/array.h"

/* Zeroed, it is empty. */
struct side_files {
    ARRAY(const char *) paths;
    struct arena text;
};

void side_files_free(struct side_files *files);

bool side_files_add(struct side_files *files, const char *path);

/* Call after the last file is added. */
void side_files_sort(struct side_files *files);

/* Gives those with the same last component as `path`, and returns how many there are. */
size_t side_files_named(const struct side_files *files, const char *path,
                        const char *const **found);

#endif
