/* Gives one frame or class its original name, from the entries of a map that match it. Each
 * function returns false if memory runs out. */
#ifndef SYMBOLS_JAVA_NAMES_H
#define SYMBOLS_JAVA_NAMES_H

#include "symbols/frame_table.h"
#include "symbols/r8_map.h"

/* The methods of one class that share an obfuscated name, in the map's order. */
struct overloads {
    const struct r8_class *mapped;
    const ObfuscatedMember **methods;
    size_t count;
    const char *alternatives; /* their original names as one, once a frame has needed it */
};

/* A frame gets the methods that are inlined at its line, or else is named after all of them. */
bool java_rename_frame(struct frame_table *table, struct named_frame *frame,
                       struct overloads *overloads);

bool java_rename_class(struct frame_table *table, struct named_class *named,
                       const struct r8_class *mapped);

#endif
