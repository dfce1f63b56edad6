/* The packets that name threads and processes, turned into facts. */
#ifndef TIMELINE_THREAD_PACKETS_H
#define TIMELINE_THREAD_PACKETS_H

#include "timeline/threads.h"
#include "track_event.pb.h"

bool threads_add_process_tree(struct threads *threads, uint64_t ns, struct span tree);

/* Of a track that is a thread's or a process's own. */
bool threads_add_track(struct threads *threads, uint64_t ns, const timeline_TrackDescriptor *track);

#endif
