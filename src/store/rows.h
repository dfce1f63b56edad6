/* The rows of the store's tables, as C structs. A row's id is its position in its table, from 0,
 * and rows refer to each other by id. Text is valid UTF-8, and "" rather than NULL. Times are
 * nanoseconds on the trace's clock. */
#ifndef STORE_ROWS_H
#define STORE_ROWS_H

#include "base/span.h"

/* A file mapped into a process. Equal mappings of different processes are one row. */
struct mapping {
    const char *path;
    const char *build_id; /* hex; an id of 33 bytes is text already, and is kept as it is */
    uint64_t start;
    uint64_t end;
    uint64_t start_offset; /* where the ELF file begins in the mapped file, as inside an APK */
    uint64_t exact_offset; /* the file offset of `start` */
    uint64_t load_bias;
    bool has_exact_offset; /* Android 10 does not record it */
};

struct frame {
    uint32_t mapping;
    uint64_t rel_pc;
    const char *name; /* as the device recorded it: mangled, obfuscated or "" */
    const char *deobfuscated_name;
};

/* One function at a frame's address. A frame's rows are adjacent, innermost function first. */
struct frame_symbol {
    uint32_t frame;
    const char *function; /* the linkage name */
    const char *file;
    uint32_t line;
};

/* One function at an address, from a ModuleSymbols packet. Position 0 is the innermost, and
 * replaces what earlier rows said of that address. */
struct address_symbol {
    uint32_t module;
    uint64_t address;
    uint32_t position;
    const char *function;
    const char *file;
    uint32_t line;
};

struct symbol_module {
    const char *path;
    const char *build_id;
};

/* A DeobfuscationMapping message, undecoded. */
struct deobfuscation_packet {
    struct span message;
};

/* A class of a Java heap graph. */
struct java_class {
    uint32_t process;
    const char *name;
    const char *location; /* the file that it was loaded from */
    const char *deobfuscated_name;
};

/* A process with profile data or health records. */
struct process {
    uint32_t pid;
    uint32_t machine;
    const char *name;
    const char *package; /* Android's package for its uid */
};

#endif
