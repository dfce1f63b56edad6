#include "store/rows.h"

#include <inttypes.h>

void process_describe(struct buffer *out, uint32_t pid, const char *name)
{
    if (pid == UNKNOWN_TASK && !name[0]) {
        buffer_append_text(out, "unnamed process");
        return;
    }
    buffer_printf(out, "pid %" PRIu32, pid);
    if (name[0])
        buffer_printf(out, " (%s)", name);
}
