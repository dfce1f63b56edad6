/* The tracks that descriptors declare, and the thread or process that each belongs to. */
#ifndef TIMELINE_TRACKS_H
#define TIMELINE_TRACKS_H

#include "base/string_pool.h"
#include "track_event.pb.h"

struct track_key {
    uint64_t uuid;
    uint64_t trace; /* of an archive */
};

struct track_owner {
    enum owner_kind {
        OWNER_GLOBAL,
        OWNER_PROCESS,
        OWNER_THREAD
    } kind;
    bool is_own_track; /* and not one below it */
    int32_t pid, tid;
};

struct track {
    struct track_key key;
    uint64_t parent_uuid;
    struct track_owner owner; /* global, unless its own descriptor names one */
    uint32_t name;

    bool is_counter;
    bool is_incremental;
    timeline_CounterType counter_type;
    uint32_t category;
    double multiplier;
};

struct tracks {
    struct table tracks;
    struct string_pool names;
};

void tracks_init(struct tracks *tracks);
void tracks_free(struct tracks *tracks);

/* `bytes` is what `descriptor` was decoded from. */
bool tracks_add(struct tracks *tracks, uint32_t trace, const timeline_TrackDescriptor *descriptor,
                struct span bytes);

static inline const struct track *tracks_find(const struct tracks *tracks, struct track_key key)
{
    return table_find(&tracks->tracks, &key);
}

/* Looks through the track's parents. The uuid 0 is the global track itself. */
struct track_owner tracks_owner(const struct tracks *tracks, struct track_key key);

#endif
