/* The formats that are read beside Perfetto's. Each is a folder here and a row in formats.c. */
#ifndef IMPORT_FORMATS_H
#define IMPORT_FORMATS_H

#include "store/recorder.h"
#include "trace/reader.h"

enum {
    IMPORT_HEAD_BYTES = 64 << 10
};

struct import_format {
    const char *name; /* as `info` shows it, such as "perf.data" */
    /* `head` is the file's first IMPORT_HEAD_BYTES, or all of it if it is shorter. */
    bool (*recognize)(struct span head);
    /* Reads one file from its first byte. What it leaves unread is skipped. A file that is cut off
     * gives what is whole, and a call of damage_cut. If stream_has_fault(file->stream), just stop:
     * the reader reports that. An archive can hold several files, which share the recorder. */
    bool (*import)(const struct input_file *file, struct recorder *recorder);
};

/* The first format that recognizes the file. NULL leaves it to be read as Perfetto's packets. */
const struct import_format *import_format_of(struct span head);

#endif
