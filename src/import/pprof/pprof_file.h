/* A pprof Profile message in memory, with its strings and its parts found by their ids. */
#ifndef IMPORT_PPROF_PPROF_FILE_H
#define IMPORT_PPROF_PPROF_FILE_H

#include "base/wire.h"
#include "store/recorder.h"

struct pprof_value_type {
    struct span name;
    struct span unit;
};

struct pprof_file {
    struct span bytes; /* its whole fields */
    struct recorder *recorder;
    ARRAY(struct span) strings;
    ARRAY(struct pprof_value_type) types;
    ARRAY(struct span) comments;
    struct pprof_value_type period_type;
    uint64_t period;
    int64_t time_ns; /* when it was taken; 0 if it does not say */
    struct table mappings;
    struct table locations;
    struct table functions;
    bool repeats_ids; /* as profiles do that were joined */
    bool has_gaps;    /* something that it refers to was not found */
};

/* Takes the fields up to the end of `bytes` or to the first that is cut off or malformed. False if
 * memory runs out. Close it either way. */
bool pprof_file_open(struct pprof_file *file, struct span bytes, struct recorder *recorder);
void pprof_file_close(struct pprof_file *file);

/* Empty if there is none. */
struct span pprof_file_string(struct pprof_file *file, uint64_t index);

/* What follows `prefix` in the first comment that has it. Its data is NULL if none does. */
struct span pprof_file_comment(const struct pprof_file *file, const char *prefix);

/* Records a location as a frame. */
bool pprof_file_frame(struct pprof_file *file, uint64_t location, uint32_t *frame);

/* The name of a location that has no mapping and no address; otherwise empty. */
struct span pprof_file_bare_name(struct pprof_file *file, uint64_t location);

#endif
