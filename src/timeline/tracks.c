#include "timeline/tracks.h"

enum {
    MAX_TRACK_DEPTH = 64 /* which also ends a loop of parents */
};

void tracks_init(struct tracks *tracks)
{
    *tracks = (struct tracks){.tracks = TABLE_OF(struct track)};
}

void tracks_free(struct tracks *tracks)
{
    table_free(&tracks->tracks);
    string_pool_free(&tracks->names);
}

static struct span name_of(const timeline_TrackDescriptor *descriptor)
{
    if (descriptor->name.data)
        return descriptor->name;
    if (descriptor->static_name.data)
        return descriptor->static_name;
    if (descriptor->atrace_name.data)
        return descriptor->atrace_name;
    if (descriptor->counter.type == timeline_CounterType_COUNTER_THREAD_TIME_NS)
        return span_of_text("thread_time");
    if (descriptor->counter.type == timeline_CounterType_COUNTER_THREAD_INSTRUCTION_COUNT)
        return span_of_text("thread_instruction_count");
    return span_of_text("");
}

static uint32_t intern_categories(struct tracks *tracks, struct span descriptor)
{
    struct span counter = {0};
    struct cursor cursor = cursor_over(descriptor);
    cursor_find(&cursor, timeline_TrackDescriptor_counter_tag, &counter);
    struct buffer joined = {0};
    cursor = cursor_over(counter);
    for (struct span name;
         cursor_find(&cursor, timeline_CounterDescriptor_categories_tag, &name);) {
        buffer_append(&joined, ",", joined.size > 0);
        buffer_append(&joined, name.data, name.size);
    }
    struct span text = joined.size > 0 ? buffer_span(&joined) : span_of_text("");
    uint32_t index = joined.failed ? NO_INDEX : string_pool_intern(&tracks->names, text);
    buffer_free(&joined);
    return index;
}

bool tracks_add(struct tracks *tracks, uint32_t trace, const timeline_TrackDescriptor *descriptor,
                struct span bytes)
{
    int64_t multiplier = descriptor->counter.unit_multiplier;
    struct track track = {
        .key = {descriptor->uuid, trace},
        .parent_uuid = descriptor->parent_uuid,
        .name = string_pool_intern(&tracks->names, name_of(descriptor)),
        .is_counter = descriptor->has_counter,
        .is_incremental = descriptor->counter.is_incremental,
        .counter_type = descriptor->counter.type,
        .category = intern_categories(tracks, bytes),
        .multiplier = multiplier > 0 ? (double)multiplier : 1,
    };
    if (descriptor->has_thread)
        track.owner = (struct track_owner){OWNER_THREAD, true, descriptor->thread.pid,
                                           (int32_t)descriptor->thread.tid};
    else if (descriptor->has_process)
        track.owner = (struct track_owner){OWNER_PROCESS, true, descriptor->process.pid, 0};
    if (track.name == NO_INDEX || track.category == NO_INDEX)
        return false;
    struct track *kept = table_intern(&tracks->tracks, &track.key, NULL);
    if (kept)
        *kept = track;
    return kept != NULL;
}

struct track_owner tracks_owner(const struct tracks *tracks, struct track_key key)
{
    for (unsigned depth = 0; key.uuid != 0 && depth < MAX_TRACK_DEPTH; depth++) {
        const struct track *track = tracks_find(tracks, key);
        if (!track)
            return (struct track_owner){.kind = OWNER_GLOBAL};
        struct track_owner owner = track->owner;
        owner.is_own_track &= depth == 0;
        if (owner.kind != OWNER_GLOBAL || track->parent_uuid == 0)
            return owner;
        key.uuid = track->parent_uuid;
    }
    return (struct track_owner){.kind = OWNER_GLOBAL, .is_own_track = key.uuid == 0};
}
