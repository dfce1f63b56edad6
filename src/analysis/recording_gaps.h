/* What a heap profile can be missing, so that the lack of a leak in it proves nothing. */
#ifndef ANALYSIS_RECORDING_GAPS_H
#define ANALYSIS_RECORDING_GAPS_H

#include "profile/filter.h"

/* Adds a line, with what to record next time, for each gap in the heaps that the filter keeps.
 * False if memory runs out. */
bool recording_gaps_list(const struct trace *trace, const struct filter *filter,
                         struct warnings *gaps);

#endif
