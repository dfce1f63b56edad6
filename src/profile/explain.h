/* Says why nothing was selected, and what the trace has instead. */
#ifndef PROFILE_EXPLAIN_H
#define PROFILE_EXPLAIN_H

#include "profile/selection.h"

/* Always fails, with T2P_ERROR_NO_PROFILE. */
bool explain_empty_selection(const struct selection *selection, struct error *error);

/* Fails if the filter chooses by time, and the input has no times. */
bool explain_untimed_input(const struct trace *trace, const struct filter *filter,
                           struct error *error);

#endif
