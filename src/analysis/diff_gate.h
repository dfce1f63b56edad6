/* The verdict of diff --fail-above. trace_to_text-analysis(7) gives its rules. */
#ifndef ANALYSIS_DIFF_GATE_H
#define ANALYSIS_DIFF_GATE_H

#include "analysis/diff.h"

/* Sets the diff's gate from its finished tables, if the request has a limit. */
bool diff_gate_judge(struct diff *diff, struct warnings *warnings, struct error *error);

#endif
