/* Flows: the arrows between slices. Most flows are never ended, so a table of the open ones would
 * grow with the trace. Their steps are sorted by flow instead, and each is followed on its own. */
#ifndef TIMELINE_FLOWS_H
#define TIMELINE_FLOWS_H

#include "timeline/chrome_event.h"

/* Adds the steps that `links` lists, as taken at a slice. Steps must be added in time order.
 * `place` is the slice's key among the lines. */
bool flows_add_steps(struct sorter *steps, struct span links, const struct chrome_event *slice,
                     uint64_t place, uint32_t trace);

/* Adds a pair of lines for each arrow, each just after its slice. */
bool flows_add_arrows(struct sorter *steps, struct sorter *lines);

#endif
