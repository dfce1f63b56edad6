/* The folder that profiles are written into. */
#ifndef CLI_OUTPUT_DIR_H
#define CLI_OUTPUT_DIR_H

#include "output/pending_file.h"

/* Zeroed, there is none. */
struct output_dir {
    struct buffer path;
    bool is_new;
};

/* Uses the folder that the user named, and makes it if it is missing. */
bool output_dir_use(struct output_dir *dir, const char *path, struct error *error);

/* Makes a folder of its own in the temporary one, under the name that Perfetto's scripts look for:
 * the prefix, the time and five random letters. */
bool output_dir_make_fresh(struct output_dir *dir, const char *prefix, struct error *error);

/* Warns of the profiles in it that are none of `written`. False if memory runs out. */
bool output_dir_warn_of_others(struct output_dir *dir, const pending_files *written);

/* A new folder that stayed empty is removed. */
void output_dir_free(struct output_dir *dir);

#endif
