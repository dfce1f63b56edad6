/* The mode `json`: Chrome's trace event format. */
#ifndef TIMELINE_CHROME_JSON_H
#define TIMELINE_CHROME_JSON_H

#include "timeline/recording.h"

bool chrome_json_write(struct recording *recording, struct error *error);

#endif
