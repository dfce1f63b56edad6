/* Writes the profiles of a selection in the format that its options ask for. */
#ifndef OUTPUT_PROFILE_FILES_H
#define OUTPUT_PROFILE_FILES_H

#include "output/pprof.h"
#include "profile/selection.h"

bool profile_write(struct pprof_writer *writer, const struct profile *profile,
                   const struct t2p_options *options, const struct sink *sink,
                   struct workers *workers, struct error *error);

/* Writes them all, side by side. The files get their names only once all are complete. */
bool profile_files_write(const struct selection *selection, const char *directory,
                         struct workers *workers, struct error *error);

#endif
