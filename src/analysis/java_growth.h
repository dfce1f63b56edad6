/* What changed between two Java dumps, class by class, and who holds what was added. The dumps may
 * be of different traces. */
#ifndef ANALYSIS_JAVA_GROWTH_H
#define ANALYSIS_JAVA_GROWTH_H

#include "analysis/root_paths.h"

/* Of a table's classes, only so many get a holder. */
enum {
    MOST_EXPLAINED_CLASSES = 100
};

/* The graphs of one process and time. Nearly always there is one. */
struct java_dump {
    const struct trace *trace;
    uint32_t first, last; /* in trace.dumps */
};

struct class_growth {
    struct class_sizes before, after;
    /* The bytes that the class answers for, below 0 if it shrank. If it gained instances, that is
     * what they retain: their number times the average, but no more than the class's retained size
     * grew. An array class leaves out the arrays whose owners gained instances too. */
    int64_t blamed_bytes;
    const struct root_path *path; /* that gained most; NULL if none did, or it was not asked for */
};

/* Zeroed, it is empty. */
struct java_growth {
    struct retention before, after;
    struct string_pool names;
    ARRAY(struct class_growth) classes; /* numbered as `names` is */
    struct root_paths paths;
};

void java_growth_free(struct java_growth *growth);

/* Once `before` and `after` are added up, with their owned arrays, fills in the classes. False if
 * memory runs out. */
bool java_growth_finish(struct java_growth *growth);

/* NULL if neither side has such a class. */
const struct class_growth *java_growth_of(const struct java_growth *growth, const char *name);

/* Gives these classes their paths, from one pair of dumps. */
bool java_growth_find_paths(struct java_growth *growth, struct java_dump before,
                            struct java_dump after, const struct string_pool *class_names,
                            struct error *error);

#endif
