/* Takes from ftrace's scheduler and task events the names of threads, and when tasks start and end.
 *
 * ftrace can be nearly all of a trace, and reading it takes several times as long as skipping it.
 * So all of it is read only where it is likely to matter, and otherwise only its start. */
#ifndef IMPORT_PERFETTO_FTRACE_H
#define IMPORT_PERFETTO_FTRACE_H

#include "base/array.h"
#include "import/perfetto/task_history.h"
#include "trace/packet.h"

struct importer;

enum {
    FTRACE_START_BYTES = 1 << 20,
    RECENT_NAMES = 1024,
};

/* Zeroed, it is ready. */
struct ftrace {
    bool is_needed;
    uint64_t bytes_read;
    ARRAY(struct span) interned_names; /* of the compact events being read */
    /* By tid. They spare most events all hashing. */
    struct recent_name {
        struct task_key task;
        struct span name; /* absent if the entry is unused */
        uint32_t fact;
    } recent_names[RECENT_NAMES];
};

void ftrace_free(struct ftrace *ftrace);

/* Sets `is_needed` if the recording's config shows it. Callstack samples set it too. */
void ftrace_note_config(struct ftrace *ftrace, struct span config);

static inline bool ftrace_is_wanted(const struct ftrace *ftrace)
{
    return ftrace->is_needed || ftrace->bytes_read < FTRACE_START_BYTES;
}

bool ftrace_add_bundle(struct importer *importer, const struct packet *packet);

#endif
