/* Prints kernel events as the lines of ftrace's text form. */
#ifndef TIMELINE_FTRACE_LINES_H
#define TIMELINE_FTRACE_LINES_H

#include "timeline/ftrace_events.h"

/* In a batch, each of these is followed by the event's message or compact form, so it is not
 * aligned. */
struct __attribute__((packed)) line_header {
    uint64_t ns;
    uint32_t kind; /* below KIND_OF_FIRST_NUMBER */
    uint32_t cpu;
    int32_t tid;
    int32_t priority; /* of that thread; only for a compact switch */
    uint32_t size;
    uint32_t repeat; /* the index of one, whose thread and message are not given here */
};

/* Once it is prepared it does not change, so threads share it. */
struct line_printer {
    const struct recording *recording;
    bool is_in_json;
    struct event_form *forms; /* for each field of the schema */
    struct span *names;       /* threads.names, escaped and padded */
    struct printed_repeat *repeats;
    struct arena text;
};

/* Set the first two members. Free it even after a failure. */
bool line_printer_prepare(struct line_printer *printer);
void line_printer_free(struct line_printer *printer);

/* It may read PIPELINE_PADDING bytes past the batch. */
void line_printer_print(const struct line_printer *printer, struct span batch, struct buffer *out);

#endif
