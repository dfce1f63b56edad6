/* What `leaks` finds in a report's heaps: the worst of each behavior, each with a small plot. */
#ifndef REPORT_FINDINGS_H
#define REPORT_FINDINGS_H

#include "analysis/leak_search.h"
#include "report/names.h"
#include "report/source.h"

/* Writes the findings and obstacles of page/data.js's Index, and adds the sites that it names to
 * `sites`, a table of struct source_site. */
bool findings_write(const source_array *sources, struct names *names, struct table *sites,
                    struct json *json, struct error *error);

#endif
