/* Pairs the beginnings and ends of slices, and turns every track event into lines of JSON. */
#ifndef TIMELINE_SLICES_H
#define TIMELINE_SLICES_H

#include "timeline/recording.h"

/* Uses up the recording's track events. A slice's line is known only at its end, so the lines go
 * through a sorter, which gives them back in the order in which their events began. */
bool slices_add_lines(struct recording *recording, struct sorter *lines);

#endif
