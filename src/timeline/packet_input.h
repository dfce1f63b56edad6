/* Reads a job's input, and deals with damage as the job asks. */
#ifndef TIMELINE_PACKET_INPUT_H
#define TIMELINE_PACKET_INPUT_H

#include "timeline/timeline.h"

/* `trace` counts the traces of an archive, whose sequence ids are unrelated. */
typedef bool packet_fn(void *context, uint32_t trace, const struct packet *packet);

bool packet_input_read(struct timeline_job *job, packet_fn *handle, void *context,
                       struct error *error);

#endif
