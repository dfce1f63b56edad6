#include "import/formats.h"

#include "import/folded/folded.h"
#include "import/hprof/hprof.h"
#include "import/perf_data/perf_data.h"
#include "import/perf_script/perf_script.h"
#include "import/pprof/pprof_import.h"
#include "import/simpleperf/simpleperf.h"

/* Formats with a magic number come first, and those that are told by their looks last. */
static const struct import_format formats[] = {
    {"HPROF", hprof_recognize, hprof_import},
    {"perf.data", perf_data_recognize, perf_data_import},
    {"simpleperf report", simpleperf_recognize, simpleperf_import},
    {"pprof", pprof_recognize, pprof_import},
    {"perf script", perf_script_recognize, perf_script_import},
    {"folded stacks", folded_recognize, folded_import},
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
