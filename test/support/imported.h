/* Imports bytes, and lists what the store was given, before any frame is looked up. */
#ifndef TEST_SUPPORT_IMPORTED_H
#define TEST_SUPPORT_IMPORTED_H

#include "store/rows.h"
#include "support/made_trace.h"

/* The text lasts until a MADE_TEST ends. It has a line for each sample, in order. */
struct imported {
    const char *stacks;  /* root first; a frame is "name@path+rel_pc" less what is empty or 0 */
    const char *tasks;   /* "pid name/tid name" */
    const char *weights; /* "event count weight unit" */
    const char *said;    /* the warnings and the error, a line each */
    struct file_identity first_identity; /* of the first mapping */
    size_t sample_count;
    enum t2p_status status;
};

struct imported imported_from(struct span bytes);

/* No cut of the file gives fewer samples than an earlier cut, or more than the whole. Returns how
 * many cuts went untold. */
size_t assert_cuts_lose_only_the_end(struct span bytes);

#endif
