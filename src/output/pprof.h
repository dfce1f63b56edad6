/* Writes profiles in pprof's format. */
#ifndef OUTPUT_PPROF_H
#define OUTPUT_PPROF_H

#include "output/blocks.h"
#include "output/pprof_plan.h"

/* Memory that is kept from one profile to the next. Zeroed, it is ready. It serves one trace. */
struct pprof_writer {
    struct pprof_plan plan;
    struct block_writer blocks;
};

void pprof_writer_free(struct pprof_writer *writer);

bool pprof_write(struct pprof_writer *writer, const struct profile *profile, bool gzip,
                 const struct sink *sink, struct workers *workers, struct error *error);

#endif
