/* What tables and messages call a heap or a group of profiles. Nothing here is escaped. */
#ifndef ANALYSIS_TITLES_H
#define ANALYSIS_TITLES_H

#include "analysis/groups.h"

/* Appends "pid 42 (name), heap libc.malloc". */
void describe_heap(struct buffer *out, const struct trace *trace, uint32_t heap);

/* Appends the group's processes, and its dump or its events. */
void describe_group(struct buffer *out, const struct selection *selection,
                    const struct group *group);
void describe_choice(struct buffer *out, const struct selection *selection,
                     const struct choice *choice);

#endif
