/* One HTML file that shows a trace, or compares two. The page is in page/, and page/data.js
 * describes the data that is written for it here. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "output/sink.h"
#include "report/contents.h"

struct report {
    const char *names[SIDE_COUNT]; /* of the files; that before is NULL without a comparison */
    struct report_contents *contents;
    const struct warnings *warnings;
    struct workers *workers;
};

bool report_write(const struct report *report, const struct sink *sink, struct error *error);

#endif
