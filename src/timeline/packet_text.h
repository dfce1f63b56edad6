/* The mode `text`. */
#ifndef TIMELINE_PACKET_TEXT_H
#define TIMELINE_PACKET_TEXT_H

#include "timeline/timeline.h"

bool packet_text_write(struct timeline_job *job, struct error *error);

#endif
