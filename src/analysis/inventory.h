/* info: what a trace holds, and how far it can be trusted. */
#ifndef ANALYSIS_INVENTORY_H
#define ANALYSIS_INVENTORY_H

#include "analysis/request.h"
#include "profile/unnamed.h"

struct listed_process {
    bool is_kept;   /* by the filters */
    uint32_t kinds; /* of its profiles that they keep */
    int64_t perf_samples;
    uint32_t first_bucket;
    uint32_t bucket_count;
};

struct listed_event {
    int64_t samples;
    int64_t weight;
};

struct inventory {
    const struct trace *trace;
    const struct filter *filter;
    const struct warnings *warnings; /* all of the request's, which are a part of what info shows */
    ARRAY(struct listed_process) processes; /* by process */
    size_t kept_processes;
    ARRAY(struct listed_event) events; /* by event: what the filters keep of it */
    index_array heaps;                 /* that the filters keep */
    ARRAY(struct unwind_bucket) buckets;
    unnamed_array unnamed;
    bool shows_perf;
};

/* Fills a zeroed inventory, which the caller frees even after a failure. Why `profile` would find
 * nothing is one of the warnings. */
bool inventory_find(struct inventory *inventory, const struct trace *trace,
                    const struct request *request, struct warnings *warnings, struct error *error);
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

#endif
