/* What info shows, and its two forms. */
#ifndef CLI_INVENTORY_H
#define CLI_INVENTORY_H

#include "cli/answer.h"
#include "profile/unnamed.h"

struct listed_process {
    bool is_kept;   /* by the filters */
    uint32_t kinds; /* of its profiles that they keep */
    int64_t perf_samples;
    uint32_t first_bucket;
    uint32_t bucket_count;
};

struct inventory {
    const struct trace *trace;
    const struct filter *options;
    ARRAY(struct listed_process) processes; /* by process */
    size_t kept_processes;
    index_array heaps; /* that the filters keep */
    ARRAY(struct unwind_bucket) buckets;
    unnamed_array unnamed;
    bool shows_perf;
};

/* Fills a zeroed inventory, which the caller frees even after a failure. Why `profile` would find
 * nothing is one of the warnings. */
bool inventory_take(struct inventory *inventory, struct answer *answer, struct source *source);
void inventory_free(struct inventory *inventory);

/* Steps through the dumps of a heap that the filters keep. The next is NULL at the end. */
struct dump_walk {
    const struct inventory *inventory;
    const struct dump *next, *end;
};

struct dump_walk inventory_dumps(const struct inventory *inventory, uint32_t heap);
const struct dump *dump_walk_next(struct dump_walk *walk);

/* ART's heap records no frees. */
bool heap_has_live_values(const struct heap *heap);

void inventory_print_text(const struct inventory *inventory, struct answer *answer);
void inventory_print_json(const struct inventory *inventory, struct json *json);

#endif
