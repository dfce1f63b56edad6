/* Gives one frame, class or field its original name, from the entries of a map that match it.
 * Each function returns false if memory runs out. */
#ifndef SYMBOLS_JAVA_NAMES_H
#define SYMBOLS_JAVA_NAMES_H

#include "symbols/frame_table.h"
#include "symbols/r8_map.h"

/* The adjacent entries of a map that describe one range of lines: the methods that were inlined
 * there, innermost first, and last the method that is in the program. */
struct inline_chain {
    const ObfuscatedMember *methods;
    size_t length;
    uint32_t outline_call_site; /* its number, once a frame has needed it; else 0 */
};

/* The chains of one class that share an obfuscated name, in the map's order. */
struct overloads {
    const struct r8_class *mapped;
    struct inline_chain *chains;
    size_t count;
    /* Original names joined into one, once a frame has needed that. */
    const char *all_names, *names_without_range;
};

/* Zeroed but for `table`, it is ready. */
struct java_namer {
    struct frame_table *table;
    uint32_t outline_call_sites;
    ARRAY(struct source_line *) new_lines; /* they wait for their source files */
    struct table source_files;             /* by the digest of the original class */
    struct arena file_names;
};

void java_namer_free(struct java_namer *namer);

/* Notes the class's source file, which the methods that were inlined into other classes need. */
bool java_namer_add_source_file(struct java_namer *namer, const struct r8_class *mapped);

/* Call after the last map. */
bool java_namer_set_source_files(struct java_namer *namer);

/* A frame gets the methods that are inlined at its line, or else is named after all that it can
 * be. */
bool java_rename_frame(struct java_namer *namer, struct named_frame *frame,
                       struct overloads *overloads);

/* For a method that the map does not list, since it kept its name. */
bool java_rename_class_of_frame(struct frame_table *table, struct named_frame *frame,
                                const struct r8_class *mapped);

bool java_rename_class(struct frame_table *table, struct named_class *named,
                       const struct r8_class *mapped);

bool java_rename_field(struct frame_table *table, struct named_field *field,
                       const struct r8_class *mapped);

#endif
