/* The value of --fail-above, such as "10MB/min". */
#ifndef CLI_RATE_H
#define CLI_RATE_H

#include "base/error.h"

bool rate_parse(const char *text, double *bytes_per_second, struct error *error);

#endif
