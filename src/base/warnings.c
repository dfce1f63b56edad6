#include "base/warnings.h"

#include "base/text.h"

void warnings_free(struct warnings *warnings)
{
    string_pool_free(&warnings->lines);
}

bool warnings_add(struct warnings *warnings, const char *format, ...)
{
    struct buffer line = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&line, format, arguments);
    va_end(arguments);
    bool added = !line.failed && text_copy(&warnings->lines, buffer_span(&line));
    buffer_free(&line);
    return added;
}

const char *warnings_at(const struct warnings *warnings, size_t index)
{
    if (index >= string_pool_count(&warnings->lines))
        return NULL;
    return string_pool_text(&warnings->lines, (uint32_t)index);
}
