/* The records that change tasks and their mappings. */
#ifndef IMPORT_PERF_DATA_CHANGES_H
#define IMPORT_PERF_DATA_CHANGES_H

#include "import/perf_data/recording.h"

/* One that is too short for its fields changes nothing. */
bool changes_apply(struct recording *recording, const struct record *record);

#endif
