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

void file_label_of(struct span name, char label[MAX_FILE_LABEL_BYTES + 1])
{
    size_t size = name.size < MAX_FILE_LABEL_BYTES ? name.size : MAX_FILE_LABEL_BYTES;
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = name.data[i];
        bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        bool is_safe = is_letter || (byte >= '0' && byte <= '9') || byte == '.' || byte == '-';
        label[i] = (char)(is_safe ? byte : '_');
    }
    label[size] = '\0';
}
