/* The inside of a converter. The command uses it for what the public header does not offer. */
#ifndef LIB_CONVERTER_H
#define LIB_CONVERTER_H

#include "database/filtered_rows.h"
#include "output/pending_file.h"
#include "output/pprof.h"
#include "profile/builder.h"
#include "trace/reader.h"

enum converter_stage {
    CONVERTER_NEW,
    CONVERTER_FAILED,
    CONVERTER_READ,     /* the trace is built */
    CONVERTER_SELECTED, /* so is the selection */
    CONVERTER_FILTERED, /* or else the filtered rows */
};

struct t2p_converter {
    enum converter_stage stage;
    struct t2p_options options; /* as given; they never change */
    struct filter filter;       /* theirs */
    struct error option_error;  /* waits for the load */
    struct error error;         /* of the last call */
    struct warnings warnings;
    struct workers workers;
    struct store *store;
    bool drops_java_graphs; /* set it before the load, if only profiles of shortest paths follow */
    struct trace trace;
    struct selection selection; /* of the filter, for the profiles that it writes */
    struct filtered_rows filtered;
    struct builder builder;
    struct pprof_writer writer;
};

/* A load is two steps, reading and selecting. Both leave a failure in converter->error, settled.
 * The first adds the trace's warnings that pass the filters. */
bool converter_read(struct t2p_converter *converter, struct byte_input bytes);
bool converter_read_database(struct t2p_converter *converter, const char *path);
bool converter_select(struct t2p_converter *converter);

/* In place of selecting, for a database. */
bool converter_filter_rows(struct t2p_converter *converter);

/* Writes a selected profile. */
bool converter_write(struct t2p_converter *converter, size_t index, const struct sink *sink);

/* The caller settles the files, even after a failure. */
bool converter_write_files(struct t2p_converter *converter, const char *directory,
                           pending_files *written);

#endif
