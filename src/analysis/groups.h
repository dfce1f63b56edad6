/* Puts together the selected profiles that one table shows. */
#ifndef ANALYSIS_GROUPS_H
#define ANALYSIS_GROUPS_H

#include "profile/selection.h"

/* Profiles of one kind, and of one event or heaps of one name. */
struct group {
    enum t2p_kind kind;
    const char *heap;
    const struct perf_event *event;       /* NULL for heaps */
    ARRAY(const struct choice *) choices; /* at least one */
};

typedef ARRAY(struct group) group_array;

/* Fills an empty array. An event's samples in all processes are one group; each dump is its own,
 * unless `joins_processes`. False if memory runs out; free the groups even then. */
bool groups_find(group_array *groups, const struct selection *selection, bool joins_processes);
void groups_free(group_array *groups);

#endif
