/* What systrace and json gather from a trace before they write: its events, in sorters, and the
 * tables that give those their meaning. */
#ifndef TIMELINE_RECORDING_H
#define TIMELINE_RECORDING_H

#include "timeline/ftrace_repeats.h"
#include "timeline/omissions.h"
#include "timeline/sequence.h"
#include "timeline/threads.h"
#include "timeline/timeline.h"
#include "timeline/tracks.h"
#include "trace/clocks.h"

struct ftrace_recording {
    struct sorter events; /* see ftrace_events.h */
    struct repeats repeats;
    bool has_compact_events;
    uint64_t started_ns; /* of the earliest session; UINT64_MAX if the trace does not say */
    bool keeps_earlier_events;
    unsigned kernel_version; /* from KERNEL_VERSION; 0 if the trace does not say */

    bool has_clock_offset;
    uint64_t clock_offset_ns; /* from ftrace's own clock to the boot clock */
    index_array bundle_names;
    struct buffer rewritten;
};

#define KERNEL_VERSION(major, minor) ((unsigned)(major) << 16 | (unsigned)(minor))

struct track_recording {
    struct sorter events;      /* see track_events.h */
    struct sorter unconverted; /* events that wait for a clock snapshot, each after its moment */
    struct tracks tracks;
    struct buffer metadata; /* members of a JSON object */
    struct string_pool metadata_names;
    struct buffer record, key;
};

/* It must not move. */
struct recording {
    struct timeline_job *job;
    struct error *error;
    size_t sort_bytes;
    struct omissions omissions;
    struct clocks clocks;
    struct table sequences;
    struct threads threads;
    struct ftrace_recording ftrace;
    struct track_recording track;

    bool has_machine;
    uint32_t machine; /* the first that has events */
    uint32_t session; /* counts the recordings that are joined end to end */
    uint64_t latest_ns;
};

/* A packet, with what its sequence adds to it. */
struct packet_context {
    struct sequence *sequence;
    struct clock_scope scope;
    bool has_time;
    struct moment time; /* the latest so far, if it has none */
};

void recording_init(struct recording *recording, struct timeline_job *job, struct error *error);
void recording_free(struct recording *recording);

/* Reads the job's input, and resolves the threads. */
bool recording_read(struct recording *recording);

#endif
