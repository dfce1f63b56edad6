/* One HTML file that shows a trace. The page is in page/, and page/data.js describes the data that
 * is written for it here. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "analysis/sites.h"
#include "output/sink.h"
#include "profile/selection.h"

struct report {
    const char *title;
    const struct selection *selection; /* of a heap that it selects, all dumps are shown */
    const struct warnings *warnings;
    struct sites *sites;
};

bool report_write(const struct report *report, const struct sink *sink, struct error *error);

#endif
