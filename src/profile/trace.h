/* A loaded trace: its rows in memory with their frames named, and the store that holds its samples.
 * It never changes once it is built, so it can answer any number of requests, and threads can share
 * it. Indexes are the store's ids. */
#ifndef PROFILE_TRACE_H
#define PROFILE_TRACE_H

#include "base/buffer.h"
#include "base/warnings.h"
#include "base/workers.h"
#include "profile/dictionary.h"
#include "store/store.h"
#include "symbols/frame_table.h"

struct trace_process {
    struct process row;
    uint32_t first_warning; /* NO_INDEX if it has none */
    uint32_t location;      /* its root frame in a merged profile */
};

struct trace_thread {
    struct thread row;
    uint32_t label; /* in the dictionary's strings: its name, or else its tid */
};

struct trace_heap {
    struct heap row;
    uint32_t first_dump;
    uint32_t dump_count;
    bool has_samples; /* in any dump */
};

struct trace_warning {
    struct warning row;
    uint32_t next; /* about the same process, or NO_INDEX */
};

/* Locations, from the root to the leaf. */
struct stack {
    const uint32_t *locations;
    size_t depth;
};

struct trace {
    struct store *store;      /* for the samples; one thread at a time */
    struct frame_table names; /* its pool owns the text of all rows here */
    ARRAY(struct trace_process) processes;
    ARRAY(struct trace_thread) threads;
    ARRAY(struct trace_heap) heaps;
    ARRAY(struct dump) dumps;
    ARRAY(struct java_label) java_labels;
    ARRAY(struct perf_event) perf_events;
    ARRAY(struct input_format) formats; /* of each file that was read */
    ARRAY(struct content) contents;
    ARRAY(struct trace_warning) warnings;
    uint32_t first_warning; /* about the whole trace, or NO_INDEX */
    struct table statistics;
    bool has_symbol_files; /* some were named when it was loaded */
    struct warnings naming_warnings;

    /* Mapping i is the store's mapping i, and location i is frame i without a tag. */
    struct dictionary dictionary;
    uint32_t first_java_location; /* Java label i is this location plus i */
    ARRAY(struct stack) stacks;   /* by callstack */
    struct arena stack_locations;
};

/* Builds a zeroed trace from a full store. Of the options, only those that name frames count. Free
 * it even after a failure. */
bool trace_build(struct trace *trace, struct store *store, const struct t2p_options *options,
                 struct workers *workers, struct error *error);
void trace_free(struct trace *trace);

/* `name` is from store/statistics.h, and `process` is NO_INDEX for the whole trace. */
int64_t trace_statistic(const struct trace *trace, uint32_t process, const char *name);

/* The format of the first file, if none is a Perfetto trace; else NULL. */
const char *trace_other_format(const struct trace *trace);

/* Appends "pid 42 (name)". */
void trace_append_process(const struct trace *trace, uint32_t process, struct buffer *out);

/* Whether it was recorded with dump_at_max, and so holds the heap at its peak so far. */
static inline bool trace_dump_is_peak(const struct trace *trace, const struct dump *dump)
{
    return dump->stands_alone && trace->heaps.items[dump->heap].row.kind == T2P_KIND_HEAP;
}

static inline const struct dump *trace_dumps(const struct trace *trace,
                                             const struct trace_heap *heap)
{
    return &trace->dumps.items[heap->first_dump];
}

#endif
