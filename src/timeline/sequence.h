/* What a packet sequence has said so far, which its later packets rely on. */
#ifndef TIMELINE_SEQUENCE_H
#define TIMELINE_SEQUENCE_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/table.h"
#include "trace/packet.h"

/* Running totals, which events give as differences in microseconds and instructions. */
struct thread_clocks {
    bool is_valid;
    uint64_t time_us;
    uint64_t thread_time_us;
    uint64_t instructions;
};

struct sequence {
    struct sequence_key {
        uint32_t trace;
        uint32_t id;
    } key;
    bool is_valid;    /* nothing was lost since its state was cleared */
    uint32_t session; /* in which it last had an event, or 0 */
    struct table interned;
    struct arena copies;
    struct table counters;

    uint32_t default_clock_id;
    struct buffer track_defaults; /* a TrackEventDefaults */

    bool has_thread;
    int32_t pid, tid;
    struct thread_clocks clocks;
};

/* Finds or adds a sequence in a TABLE_OF(struct sequence). NULL if memory runs out. */
struct sequence *sequence_table_find(struct table *sequences, struct sequence_key key);
void sequence_table_free(struct table *sequences);

/* Applies the packet's flags, defaults and interned data. Track events' tables are kept only if
 * `keeps_track_data`. */
bool sequence_update(struct sequence *sequence, const struct packet *packet, bool keeps_track_data);

/* An entry of the table that has this field number in InternedData; absent if there is none. */
struct span sequence_entry(const struct sequence *sequence, uint32_t table, uint64_t iid);

/* The same for an entry that is one string. */
struct span sequence_text(const struct sequence *sequence, uint32_t table, uint64_t iid);

/* Adds `*value` to an incremental counter, and replaces it with the sum. */
bool sequence_add_to_counter(struct sequence *sequence, uint64_t track_uuid, double *value);

#endif
