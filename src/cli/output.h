/* The one file that a command writes. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/call.h"
#include "output/pending_file.h"

enum output_content {
    OUTPUT_TEXT,
    OUTPUT_BINARY /* never goes to a terminal */
};

/* It must not move once it is open. */
struct output {
    struct sink sink;
    struct pending_file file; /* has no path if the output is a stream or a device */
    int descriptor;
};

/* Refuses a terminal for binary data, and a file that the call reads: one of its first
 * `input_count` operands, standard input in place of one, or a map. Call it before the long work.
 * NULL or "-" is standard output. */
bool output_check(const char *path, enum output_content content, const struct call *call,
                  size_t input_count, struct error *error);

/* Refuses `trace >> trace`, which is of use only for symbols. */
bool output_check_not_appended(const struct call *call, struct error *error);

/* A name that ends in .pb asks for no gzip. Perfetto's scripts gzip each such file, and pprof
 * cannot read one that was gzipped twice. */
bool output_names_raw_pprof(const char *path);

/* Finish the output even after a failure. */
bool output_open(struct output *output, const char *path, struct error *error);

/* If `ok`, the file takes its name. Otherwise it is removed, and an earlier one stays as it was. */
bool output_finish(struct output *output, bool ok, struct error *error);

/* Writes the buffer to standard output, and frees it. */
bool output_print(struct buffer *text, struct error *error);

#endif
