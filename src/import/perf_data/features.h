/* What a recording says about itself. A file has it in sections after its records, and a pipe in
 * records. Where one is malformed, what precedes the fault is used. */
#ifndef IMPORT_PERF_DATA_FEATURES_H
#define IMPORT_PERF_DATA_FEATURES_H

#include "import/perf_data/recording.h"

bool feature_is_wanted(uint64_t feature);
bool feature_read(struct recording *recording, uint64_t feature, struct span bytes);

bool feature_read_build_id(struct recording *recording, const struct record *record);

/* simpleperf's copy of /proc/kallsyms. */
bool feature_read_kallsyms(struct recording *recording, struct span text);

#endif
