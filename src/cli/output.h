/* All that a command writes. No output replaces a file that the run reads, and if the run fails,
 * the files that it replaced come back. */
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
    bool owns_descriptor;
};

/* Refuses a terminal for binary data. It also tells before the long work what opening the output
 * would tell after it: the first `input_count` operands will be read. NULL or "-" is standard
 * output. */
bool output_check(const char *path, enum output_content content, const struct call *call,
                  size_t input_count, struct error *error);

/* Refuses a file that the run reads. */
bool output_check_replaceable(const char *path, struct error *error);

/* A name that ends in .pb asks for no gzip. Perfetto's scripts gzip each such file, and pprof
 * cannot read one that was gzipped twice. */
bool output_names_raw_pprof(const char *path);

/* Finish the output even after a failure. */
bool output_open(struct output *output, const char *path, struct error *error);

/* The same, but it allows `trace >> trace`, which is how names are added to one. */
bool output_open_for_names(struct output *output, const char *path, struct error *error);

/* If `ok`, the file takes its name. Otherwise it is removed, and an earlier one stays as it was. */
bool output_finish(struct output *output, bool ok, struct error *error);

/* Writes the buffer to standard output, and frees it. */
bool output_print(struct buffer *text, struct error *error);

/* The files that have taken their names in this run. Hold the signals to add to them. */
pending_files *output_written(void);

/* Ends the run: those files stay, or else the earlier ones come back, as they always do if
 * standard output has failed. */
void output_settle(bool stay);

/* The same for a run that a signal ends. */
void output_abandon(void);

#endif
