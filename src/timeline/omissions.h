/* Counts what the output leaves out or cannot vouch for, to say it in a few warnings at the end. */
#ifndef TIMELINE_OMISSIONS_H
#define TIMELINE_OMISSIONS_H

#include "base/table.h"
#include "base/warnings.h"

enum omission {
    OMITTED_BEFORE_START,
    OMITTED_BEFORE_FIRST_SWITCH,
    OMITTED_MALFORMED_FTRACE,
    OMITTED_BY_TRUNCATE,
    OMITTED_TRACK_EVENTS, /* which systrace has no form for */
    OMITTED_MALFORMED_TRACK_EVENT,
    OMITTED_WITHOUT_STATE,
    OMITTED_TOO_LARGE,
    OMITTED_UNMATCHED_END,
    OMITTED_NEGATIVE_TIME,
    OMITTED_OTHER_MACHINE,
    OMITTED_MEMORY_DUMP,
    OMITTED_OLD_CHROME_EVENTS,
    OMISSION_COUNT
};

/* What a field that the schema does not know is a part of. */
enum unknown_kind {
    UNKNOWN_FTRACE_EVENT,
    UNKNOWN_ARGUMENT
};

struct omissions {
    uint64_t counts[OMISSION_COUNT];
    struct table unknown[2];
    uint64_t kernel_losses;
    uint64_t packet_losses;
    uint64_t unconverted_times;
};

void omissions_init(struct omissions *omissions);
void omissions_free(struct omissions *omissions);

/* Returns true, since the work goes on. */
static inline bool omit(struct omissions *omissions, enum omission omission)
{
    omissions->counts[omission]++;
    return true;
}

/* False if memory runs out. */
bool omit_unknown(struct omissions *omissions, enum unknown_kind kind, uint32_t field_number);

bool omissions_warn(struct omissions *omissions, struct warnings *warnings);

#endif
