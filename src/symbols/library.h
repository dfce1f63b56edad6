/* The libraries whose frames want names. A library is one build id, however many mappings and
 * paths it has, so its file is searched for and read once. */
#ifndef SYMBOLS_LIBRARY_H
#define SYMBOLS_LIBRARY_H

#include "symbols/binary.h"
#include "symbols/frame_table.h"
#include "symbols/side_files.h"

/* A file that the search met. */
struct found_file {
    const char *path;   /* NULL if there is none */
    const char *member; /* within an APK; else NULL */
    size_t order;       /* of two files that are as good, the lower one is kept */
};

struct library {
    const char *build_id; /* hex; "" for a file that is found by its name */
    index_array mappings;
    index_array frames; /* those that have no lines yet */

    enum debug_level level; /* of `file` */
    struct found_file file;

    enum symbol_search search;
    struct buffer problem;
    bool warn; /* the problem deserves a warning even if the frames have names */
};

/* Zeroed, it is empty. */
struct library_set {
    ARRAY(struct library) libraries;
    struct string_pool build_ids; /* or else paths, numbered as the libraries are */
    struct arena paths;
    struct side_files side_files;
};

/* An id becomes part of a file's name, so one that is not hex is as good as none. */
bool is_hex_id(const char *id);

/* Gathers the frames that have no lines. Marks the mappings that have no build id. */
bool library_set_init(struct library_set *set, struct frame_table *table);
void library_set_free(struct library_set *set);

/* Forgets the frames that have been given lines since. */
void library_drop_named_frames(struct library *library, const struct frame_table *table);

/* Records how the search went, in words for the user. False if memory runs out. */
bool library_set_problem(struct library *library, enum symbol_search search, const char *format,
                         ...) PRINTF_LIKE(3, 4);

/* The "x.so" of "/a/x.so", "/a/base.apk!x.so" and "/a/base.apk!/lib/x.so". */
const char *library_file_name(const char *mapping_path);

#endif
