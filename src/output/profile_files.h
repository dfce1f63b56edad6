/* Writes the profiles of a selection in the format that its filter asks for. */
#ifndef OUTPUT_PROFILE_FILES_H
#define OUTPUT_PROFILE_FILES_H

#include "output/pending_file.h"
#include "output/profile_formats.h"
#include "profile/selection.h"

/* Writes them all, side by side. The files get their names only once all are complete.
 * They are added to `written`, which the caller settles, even after a failure. */
bool profile_files_write(const struct selection *selection, const char *directory,
                         t2p_progress_fn *progress, void *progress_context, struct workers *workers,
                         pending_files *written, struct error *error);

#endif
