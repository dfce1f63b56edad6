/* Cuts a recording's data into records, and hands each to whatever reads its type. */
#ifndef IMPORT_PERF_DATA_FRAMING_H
#define IMPORT_PERF_DATA_FRAMING_H

#include "import/perf_data/recording.h"

/* Reads up to the offset `end`, or with UINT64_MAX to the end of the stream. Records have no marks
 * to find them by, so damage ends the read, with a warning. */
bool framing_read_records(struct recording *recording, uint64_t end);

/* Consumes all before `offset`. False if the stream ends first. */
bool skip_to_offset(struct stream *stream, uint64_t offset);

#endif
