/* What ftrace events say of threads, turned into facts. */
#ifndef TIMELINE_FTRACE_THREADS_H
#define TIMELINE_FTRACE_THREADS_H

#include "timeline/threads.h"

/* `number` is the event's field in FtraceEvent. */
bool threads_add_event(struct threads *threads, uint64_t ns, int32_t tid, uint32_t number,
                       struct span message);

/* Each of these must be added. Of a run of any other event, the first and the last are enough. */
bool event_changes_threads(uint32_t number);

#endif
