#include "import/formats.h"

/* Formats with a magic number come first, and those that are told by their looks last. */
static const struct import_format formats[] = {
    {NULL, NULL, NULL},
};

const struct import_format *import_format_of(struct span head)
{
    for (const struct import_format *format = formats; format->name; format++) {
        if (format->recognize(head))
            return format;
    }
    return NULL;
}
