/* Words the health records as warnings: what happened, to which process, and what to do. */
#ifndef IMPORT_PERFETTO_HEALTH_WARNINGS_H
#define IMPORT_PERFETTO_HEALTH_WARNINGS_H

#include <stdbool.h>

struct importer;

bool health_write_warnings(struct importer *importer);

#endif
