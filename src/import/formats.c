#include "import/formats.h"

#include "import/hprof/hprof.h"

/* Formats with a magic number come first, and those that are told by their looks last. */
static const struct import_format formats[] = {
    {"HPROF", hprof_recognize, hprof_import},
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
