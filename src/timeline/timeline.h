/* Converts a trace to protobuf text, systrace or Chrome's JSON, in one pass and in bounded memory.
 * trace_to_text-timeline(7) describes the outputs. */
#ifndef TIMELINE_TIMELINE_H
#define TIMELINE_TIMELINE_H

#include "base/workers.h"
#include "output/sink.h"
#include "timeline/trace_schema.h"
#include "trace/reader.h"

enum timeline_mode {
    TIMELINE_TEXT,
    TIMELINE_SYSTRACE,
    TIMELINE_CTRACE,
    TIMELINE_JSON
};

enum timeline_keep {
    KEEP_ALL,
    KEEP_START,
    KEEP_END
};

struct timeline_job {
    enum timeline_mode mode;
    struct byte_input input;
    const struct sink *sink;
    struct trace_schema *schema; /* gains what the trace describes */
    struct workers *workers;
    struct warnings *warnings;

    bool is_strict; /* damage is a failure */
    bool skips_unknown;
    enum timeline_keep keep;
    uint64_t kept_lines; /* of kernel events, unless all are kept */
    size_t sort_bytes;   /* how much is sorted in memory at a time; 0 picks the default */

    bool input_is_at_fault; /* set after a failure */
};

enum {
    /* What `traceconv --truncate` keeps: 140 MiB, at a guess of 130 bytes a line. */
    TIMELINE_TRUNCATED_LINES = (140 << 20) / 130
};

bool timeline_convert(struct timeline_job *job, struct error *error);

#endif
