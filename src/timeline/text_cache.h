/* The text of recent ftrace events, without their times. Most events have happened a moment before:
 * the same thread wakes the same other one, or a CPU idles again. A new event takes the place of
 * whichever had its slot, which keeps all of this within a core's own cache.
 *
 * Keys and texts are handled at their full width, since a branch on their sizes would go wrong
 * whenever the kind of event changes. */
#ifndef TIMELINE_TEXT_CACHE_H
#define TIMELINE_TEXT_CACHE_H

#include "base/span.h"

enum {
    TEXT_CACHE_BITS = 10,
    EVENT_KEY_WORDS = 8,
    MAX_CACHED_EVENT_BYTES = 8 * EVENT_KEY_WORDS,
    MAX_CACHED_TEXT_BYTES = 240
};

struct event_key {
    uint64_t words[EVENT_KEY_WORDS]; /* the fields after the time, and then zeroes */
    uint64_t context;                /* their size, their depth and the schema's generation */
};

struct cached_event {
    struct event_key key;
    size_t text_size;
    uint8_t text[MAX_CACHED_TEXT_BYTES];
};

/* Zeroed, it is empty. It serves one thread. */
struct text_cache {
    struct cached_event slots[1 << TEXT_CACHE_BITS];
};

/* It reads MAX_CACHED_EVENT_BYTES, of which `timeless` is the start. `depth` is above 0. */
static inline void event_key_init(struct event_key *key, struct span timeless, uint8_t depth,
                                  uint32_t generation)
{
    static const uint64_t ones_then_zeroes[2 * EVENT_KEY_WORDS] = {~0ULL, ~0ULL, ~0ULL, ~0ULL,
                                                                   ~0ULL, ~0ULL, ~0ULL, ~0ULL};
    const uint8_t *masks = (const uint8_t *)ones_then_zeroes + sizeof key->words - timeless.size;
#pragma GCC unroll 8
    for (size_t i = 0; i < EVENT_KEY_WORDS; i++) {
        uint64_t word, mask;
        memcpy(&word, timeless.data + 8 * i, sizeof word);
        memcpy(&mask, masks + 8 * i, sizeof mask);
        key->words[i] = word & mask;
    }
    key->context = (uint64_t)generation << 32 | (uint64_t)depth << 8 | timeless.size;
}

/* Keys that collide only miss the cache, so a weak hash will do. */
static inline struct cached_event *text_cache_slot(struct text_cache *cache,
                                                   const struct event_key *key)
{
    uint64_t sum = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < EVENT_KEY_WORDS; i++)
        sum += key->words[i] << 7 * i | key->words[i] >> (64 - 7 * i) % 64;
    return &cache->slots[(sum ^ sum >> 32) * 0x9e3779b97f4a7c15 >> (64 - TEXT_CACHE_BITS)];
}

static inline bool event_keys_equal(const struct event_key *a, const struct event_key *b)
{
    uint64_t difference = a->context ^ b->context;
#pragma GCC unroll 8
    for (size_t i = 0; i < EVENT_KEY_WORDS; i++)
        difference |= a->words[i] ^ b->words[i];
    return difference == 0;
}

#endif
