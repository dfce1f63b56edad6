/* A trace's mappings, frames, classes and fields, in memory. Symbol packets, ELF and Breakpad
 * files, kallsyms and R8 maps each add names to it in turn. */
#ifndef SYMBOLS_FRAME_TABLE_H
#define SYMBOLS_FRAME_TABLE_H

#include "base/string_pool.h"
#include "store/rows.h"

/* What the search for a mapping's symbols came to. */
enum symbol_search {
    SYMBOLS_NOT_SEARCHED,
    SYMBOLS_FOUND,
    SYMBOLS_NO_BUILD_ID,
    SYMBOLS_NOT_FOUND,
    SYMBOLS_OTHER_BUILD,   /* a file of that name was found, with another build id */
    SYMBOLS_NO_DEBUG_DATA, /* the right file was found, stripped */
    SYMBOLS_UNREADABLE,
};

struct named_mapping {
    struct mapping row;
    enum symbol_search search;
    const char *problem; /* for the user, such as "another build: out/libx.so"; "" if none */
};

struct source_line {
    const char *function; /* the linkage name */
    const char *file;     /* "" if unknown */
    uint32_t line;
};

/* Stands between the methods that an obfuscated name may be. */
#define ALTERNATIVES_SEPARATOR " | "

/* A frame is shown as its lines if it has any, else by its deobfuscated name, else by its name. */
struct named_frame {
    struct frame row;
    const struct source_line *lines; /* innermost inlined function first */
    uint32_t line_count;
    bool is_looked_up;          /* its lines come from a file of symbols, and not from the trace */
    bool is_made_up;            /* by R8, so callstacks leave it out; see java_stacks.h */
    uint32_t outline_position;  /* the recorded line of an outline; else 0 */
    uint32_t outline_call_site; /* from 1, if it calls an outline */
    /* The package of the first process that uses the frame and has one, or "". It is worked out
     * only when there is a map to apply. */
    const char *process_package;
};

struct named_class {
    struct java_class row;
    const char *process_package;
};

/* A field of a Java class. */
struct named_field {
    const char *owner; /* the class that declares it */
    const char *name;
    const char *process_package;
    const char *original_owner; /* "" unless a map lists the class */
    const char *original_name;  /* "" unless it lists the field too */
    uint32_t process;
};

/* Zeroed, it is empty. Indexes are the store's ids, but for the frames that outlines add. */
struct frame_table {
    ARRAY(struct named_mapping) mappings;
    ARRAY(struct named_frame) frames;
    ARRAY(struct named_class) classes;
    ARRAY(struct named_field) fields;
    struct string_pool strings; /* owns every string above; add to it with text_copy */
    struct arena lines;
    bool has_made_up_frames;
    struct table outline_lines, outline_frames; /* of java_stacks.c */
};

void frame_table_free(struct frame_table *table);

/* Replaces a frame's lines with a copy of these, repairing their text. A failed lookup never
 * erases a name: a line with no function takes the name that the frame had, lines that say
 * nothing at all are ignored, and a line with no file has no number. */
bool frame_table_set_lines(struct frame_table *table, size_t frame, const struct source_line *lines,
                           size_t count);

#endif
