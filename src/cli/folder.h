/* The folder that profiles are written into. */
#ifndef CLI_FOLDER_H
#define CLI_FOLDER_H

#include "output/pending_file.h"

/* Zeroed, there is none. */
struct folder {
    struct buffer path;
    bool is_new;
};

/* Uses the folder that the user named, and makes it if it is missing. */
bool folder_use(struct folder *folder, const char *path, struct error *error);

/* Makes a folder of its own in the temporary one, under the name that Perfetto's scripts look for:
 * the prefix, the time and five random letters. */
bool folder_make_fresh(struct folder *folder, const char *prefix, struct error *error);

/* Warns of the profiles in it that are none of `written`. False if memory runs out. */
bool folder_warn_of_others(struct folder *folder, const pending_files *written);

/* A new folder that stayed empty is removed. */
void folder_free(struct folder *folder);

#endif
