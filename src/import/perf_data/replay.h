/* Follows the kernel's records in order of time, so that each sample meets the names and the
 * mappings of its own moment. */
#ifndef IMPORT_PERF_DATA_REPLAY_H
#define IMPORT_PERF_DATA_REPLAY_H

#include "import/perf_data/recording.h"

bool replay_init(struct recording *recording);
void replay_free(struct recording *recording);

/* These two queue a record. record_queue_drain ends the replay. */
bool replay_sample(struct recording *recording, const struct record *record);
bool replay_change(struct recording *recording, const struct record *record);

#endif
