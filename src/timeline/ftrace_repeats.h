/* Most kernel events have happened before: the same thread wakes the same other one, or a CPU idles
 * again. An event that is seen twice gets a number. From then on it is sorted as that number, and
 * it is parsed and printed only once. */
#ifndef TIMELINE_FTRACE_REPEATS_H
#define TIMELINE_FTRACE_REPEATS_H

#include "base/array.h"
#include "base/span.h"

enum {
    MAX_REPEATS = UINT16_MAX, /* any later ones take the ordinary way */
    MAX_REPEAT_BYTES = 84
};

struct repeat {
    uint64_t first_ns, last_ns; /* of the times not yet passed on to the threads */
    uint32_t generation;        /* of the schema, which gives the bytes their meaning */
    uint32_t kind;
    uint32_t number; /* in FtraceEvent */
    int32_t tid;
    uint8_t size, message_start, message_size;
    uint8_t bytes[MAX_REPEAT_BYTES + 8]; /* the event without its time, and room to read past it */
};

/* Zeroed, it is empty. */
struct repeats {
    ARRAY(struct repeat) list;
    uint32_t slots[1 << 17];     /* the top of a hash, and below it an index plus 1; or 0 */
    uint16_t seen_once[1 << 16]; /* the tops of hashes */
};

static inline struct span repeat_message(const struct repeat *repeat)
{
    return (struct span){repeat->bytes + repeat->message_start, repeat->message_size};
}

/* A search waits for memory twice. Calling these two in turn for a group of events, before the
 * searches, lets those waits overlap. GCC drops a call that only prefetches, unless it has been
 * inlined early. */
static inline __attribute__((always_inline)) void
repeats_prefetch_slot(const struct repeats *repeats, uint64_t hash)
{
    __builtin_prefetch(&repeats->slots[hash % COUNT_OF(repeats->slots)]);
}

static inline __attribute__((always_inline)) void
repeats_prefetch_entry(const struct repeats *repeats, uint64_t hash)
{
    uint16_t number = (uint16_t)repeats->slots[hash % COUNT_OF(repeats->slots)];
    if (number != 0) {
        __builtin_prefetch(&repeats->list.items[number - 1]);
        __builtin_prefetch(&repeats->list.items[number - 1].bytes[MAX_REPEAT_BYTES / 2]);
    }
}

/* NULL if there is none. */
struct repeat *repeats_find(const struct repeats *repeats, uint64_t hash, struct span bytes,
                            uint32_t generation);

/* Notes an event that was not found, and says whether it has been noted before. */
bool repeats_note(struct repeats *repeats, uint64_t hash);

/* Keeps it if there is room. False if memory runs out. */
bool repeats_add(struct repeats *repeats, uint64_t hash, const struct repeat *repeat);

#endif
