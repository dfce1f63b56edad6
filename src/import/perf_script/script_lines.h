/* The two kinds of line that `perf script` and simpleperf's report_sample.py print:
 *
 *     burn worker 30328/30341 [002] 1173.153926:  1000000 cpu-clock:u:
 *             1250 spin_medium+0x3c (/srv/demo/burn)
 *
 * `perf script -F` can leave out most fields. */
#ifndef IMPORT_PERF_SCRIPT_SCRIPT_LINES_H
#define IMPORT_PERF_SCRIPT_SCRIPT_LINES_H

#include "base/span.h"

struct script_header {
    struct span comm;
    bool has_pid;
    bool has_time;
    bool has_period;
    uint32_t pid;
    uint32_t tid;
    uint32_t cpu; /* NO_INDEX if it is not shown */
    int64_t time_ns;
    int64_t period;
    struct span event;
    struct span rest; /* a tracepoint's fields, or the only frame */
};

struct script_frame {
    uint64_t address;
    struct span symbol; /* without its offset; empty if it is unknown */
    struct span path;   /* the same */
    bool has_path;      /* one is shown, if only "[unknown]" */
    bool is_inlined;
};

/* A header that has a time or an event. */
bool script_header_parse(struct span line, struct script_header *header);

/* One that has only a name and ids, which much other text also looks like. */
bool script_bare_header_parse(struct span line, struct script_header *header);

bool script_frame_parse(struct span line, struct script_frame *frame);

#endif
