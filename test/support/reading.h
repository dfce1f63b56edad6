/* Runs the reader over bytes in memory and keeps all that it says. It needs no cmocka, so the
 * fuzzers use it too. */
#ifndef TEST_SUPPORT_READING_H
#define TEST_SUPPORT_READING_H

#include "base/buffer.h"

/* A source for t2p_read_fn. With a seed, reads come in random sizes up to `largest_read`. */
struct byte_source {
    struct span left;
    uint64_t seed;
    size_t largest_read;
    int errno_at_end; /* if set, the source fails instead of ending */
};

ptrdiff_t byte_source_read(void *source, void *buffer, size_t size);

/* A small seeded generator. `bound` is not 0. */
uint64_t random_below(uint64_t *seed, uint64_t bound);

struct reading {
    bool ok;
    struct error error;
    struct buffer packets;  /* as a plain trace */
    struct buffer warnings; /* one a line */
    size_t trace_count;
    size_t damage_count;
};

/* Zero `reading` before its first use. Each of these replaces what it held. */
void reading_run(struct reading *reading, struct byte_source source);
void reading_of(struct reading *reading, struct span bytes);

bool readings_agree(const struct reading *a, const struct reading *b);
void reading_free(struct reading *reading);

#endif
