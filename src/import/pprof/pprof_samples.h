/* Steps through a profile's samples, and tells whose they are. */
#ifndef IMPORT_PPROF_PPROF_SAMPLES_H
#define IMPORT_PPROF_PPROF_SAMPLES_H

#include "import/formats.h"
#include "import/pprof/pprof_file.h"

/* Set the first two members and zero the rest. */
struct pprof_samples {
    const struct input_file *input;
    struct pprof_file *file;
    bool failed;

    /* The current sample. */
    struct span message;
    ARRAY(uint64_t) locations; /* from the leaf */
    ARRAY(int64_t) values;     /* one for each type, and none is negative */

    size_t offset; /* of the next field */
    index_array stack;
};

/* False at the end, or on a failure that pprof_samples_end will report. */
bool pprof_samples_next(struct pprof_samples *samples);
bool pprof_samples_end(struct pprof_samples *samples);

bool pprof_samples_callstack(struct pprof_samples *samples, uint32_t *id);

struct pprof_process {
    uint32_t pid;
    struct span name;
    uint32_t generation; /* beside the name, it tells apart the processes of one pid */
};

/* The process that our own profiles name in a comment; otherwise an unknown one. */
struct pprof_process pprof_process_of_file(const struct pprof_file *file);

bool pprof_process_record(struct recorder *recorder, struct pprof_process process, uint32_t *id);

/* Records the current sample's thread, from its labels. A root frame that names its process, as in
 * our merged profiles, is taken off its locations. */
bool pprof_samples_thread(struct pprof_samples *samples, struct pprof_process process,
                          uint32_t *id);

#endif
